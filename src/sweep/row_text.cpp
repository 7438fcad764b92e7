#include "sweep/row_text.hpp"

#include <charconv>
#include <cmath>

#include "formats/text.hpp"
#include "sweep/stored_json.hpp"

namespace einloom::sweep {
namespace {

/// Appends the fields of a JSON object, or of a line of CSV.
class Fields {
 public:
  Fields(bool json, std::string& out) : json_(json), out_(out) {}

  void text(std::string_view key, std::string_view value) {
    out_ += ',';
    if (json_) out_.append("\"").append(key).append("\":");
    out_ += value.empty() && json_ ? "null" : value;
  }

  void flag(std::string_view key, std::optional<bool> value) {
    text(key, !value ? "" : *value ? "true" : "false");
  }

  template <typename Number>
  void number(std::string_view key, std::optional<Number> value) {
    if (!value || !std::isfinite(*value)) return text(key, "");
    std::array<char, 32> digits{};
    const bool whole = std::abs(*value) < 1e15 && static_cast<Count>(*value) == *value;
    char* const end = digits.data() + digits.size();
    const auto written = whole ? std::to_chars(digits.data(), end, static_cast<Count>(*value))
                               : std::to_chars(digits.data(), end, *value);
    text(key, {digits.data(), written.ptr});
  }

 private:
  bool json_;
  std::string& out_;
};

template <typename Part, typename Member>
auto member(const std::optional<Part>& part, Member member) {
  return part ? std::optional(std::invoke(member, *part)) : std::nullopt;
}

std::optional<double> number_in(const Json& json, const char* key) {
  const Json& value = json.at(key);
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

Row row_of(const Json& json) {
  Row row{{count_of(json.at("point"))}};
  Figures& figures = row.figures;
  if (!json.at("error").is_null()) row.error = json["error"];
  if (row.feasible() || !json.at("cycles").is_null()) {
    figures.performance = {count_of(json.at("cycles")), json.at("energy"), json.at("utilisation"),
                           json.at("offchip_bytes")};
  }
  if (!json.at("optimal").is_null()) {
    figures.proof = {json["optimal"], number_in(json, "gap").value_or(INFINITY)};
  }
  figures.area = number_in(json, "area");
  figures.power = number_in(json, "power");
  figures.onchip_bytes = number_in(json, "onchip_bytes");
  return row;
}

}  // namespace

std::string json_string(std::string_view text) {
  const auto plain = [](unsigned char c) { return c >= ' ' && c < 127 && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) return formatted("\"{}\"", text);
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

RowWriter::RowWriter(const Space& space, Form form) : space_(space), json_(form == Form::kJson) {
  for (const Parameter& each : space.parameters()) {
    columns_.push_back({json_ ? json_string(each.name) + ':' : csv_field(each.name)});
  }
}

std::string RowWriter::csv_header() const {
  std::string header = "point";
  for (const Column& column : columns_) header += ',' + column.key;
  return header +
         ",feasible,pareto,cycles,energy,edp,area,power,utilisation,offchip_bytes,onchip_bytes,"
         "optimal,gap,error\n";
}

std::string RowWriter::value_text(const std::string& value) const {
  if (std::string number = plain_number(value); !number.empty()) return number;
  if (value == "true" || value == "false") return value;
  if (!json_) return csv_field(value);
  return value == kLeftOut ? "null" : json_string(value);
}

void RowWriter::write(const Row& row, std::optional<bool> on_front, std::string& out) {
  const Figures& figures = row.figures;
  out.append(json_ ? "{\"point\":" : "").append(std::to_string(figures.point));
  if (json_) out += ",\"parameters\":{";
  for (std::size_t id = 0; id < columns_.size(); ++id) {
    const Parameter& parameter = space_.parameters()[id];
    Column& column = columns_[id];
    if (const Count index = parameter.index_at(figures.point); index != column.index) {
      column.index = index;
      column.value = value_text(parameter.values.text(index));
    }
    if (id > 0 || !json_) out += ',';
    if (json_) out += column.key;
    out += column.value;
  }
  if (json_) out += '}';
  Fields fields(json_, out);
  fields.flag("feasible", row.feasible());
  if (on_front) fields.flag("pareto", on_front);
  fields.number("cycles", member(figures.performance, &Performance::cycles));
  fields.number("energy", member(figures.performance, &Performance::energy));
  fields.number("edp", member(figures.performance, &Performance::edp));
  fields.number("area", figures.area);
  fields.number("power", figures.power);
  fields.number("utilisation", member(figures.performance, &Performance::utilisation));
  fields.number("offchip_bytes", member(figures.performance, &Performance::offchip_bytes));
  fields.number("onchip_bytes", figures.onchip_bytes);
  fields.flag("optimal", member(figures.proof, &Proof::optimal));
  fields.number("gap", member(figures.proof, &Proof::gap));
  fields.text("error", row.feasible() ? "" : json_ ? json_string(row.error) : csv_field(row.error));
  if (json_) out += '}';
}

std::optional<Row> read_row(std::string_view json) { return read_stored(json, row_of); }

}  // namespace einloom::sweep
