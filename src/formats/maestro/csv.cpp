#include <array>
#include <charconv>

#include "formats/maestro/writers.hpp"
#include "formats/text.hpp"

namespace einloom::maestro {
namespace {

/// Scripts split rows at commas, so a name's own commas go too.
std::string name_field(std::string_view name) {
  std::string plain(name);
  std::erase(plain, ',');
  return csv_field(plain);
}

class RowWriter {
 public:
  explicit RowWriter(std::string& out) : out_(out) {}

  /// Adds columns, each behind `separator`. MAESTRO's spacing is irregular, and scripts rely on it.
  template <typename... Values>
  void add(std::string_view separator, Values... values) {
    ((out_ += separator, append_number(out_, values)), ...);
  }

 private:
  std::string& out_;
};

}  // namespace

void append_number(std::string& out, Count value) { out += std::to_string(value); }

void append_number(std::string& out, double value) {
  std::array<char, 32> digits{};
  out.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value,
                                          std::chars_format::general, 6)
                                .ptr);
}

std::string csv_name(std::string_view mapping_path) {
  for (int slash = 0; slash < 2; ++slash) mapping_path.remove_prefix(mapping_path.find('/') + 1);
  return std::string(mapping_path.substr(0, mapping_path.find('.'))) + ".csv";
}

std::string_view csv_header() {
  return "Neural Network Name, Layer Number, NumPEs, Runtime (Cycles), Activity count-based Ener"
         "gy (nJ), Throughput (MACs/Cycle), Throughput Per Energy (GMACs/s*J), Area, Power, NoC "
         "BW Req (Elements/cycle), Avg BW Req, Peak BW Req, Vector Width, Offchip BW Req (Elemen"
         "ts/cycle),  L2 SRAM Size Req (Bytes), L1 SRAM Size Req (Bytes), Multicasting Factor (W"
         "eight), Multicasting Factor (Input), Num Total Input Pixels, Num Total Weight Pixels, "
         "Ops/J, Num MACs, PE power, L1 power, L2 power, NOC power, input l1 read, input l1 writ"
         "e, input l2 read, input l2 write, input reuse factor,filter l1 read, filter l1 write, "
         "filter l2 read, filter l2 write, filter reuse factor,output l1 read, output l1 write, "
         "output l2 read, output l2 write, output reuse factor,Ingress Delay (Min), Ingress Dela"
         "y (Max), Ingress Delay (Avg), Egress Delay (Min), Egress Delay (Max),  Egress Delay (A"
         "vg),Compute Delay (Min), Compute Delay (Min), Compute Delay (Avg),Avg number of utiliz"
         "ed PEs, Arithmetic Intensity"
         "\n";
}

std::string csv_rows(std::span<const Row> rows, const Hardware& hardware) {
  std::string out;
  RowWriter row(out);
  for (const auto& [network, layer, s] : rows) {
    const auto multicast = [&s = s](int tensor) {
      return static_cast<double>(s.l1[tensor].writes) / static_cast<double>(s.l2[tensor].reads);
    };
    out += name_field(network) + "," + name_field(layer);
    row.add(",", hardware.pes, s.cycles, s.energy, s.throughput(), s.throughput() / s.energy * 1e9,
            s.area, s.pe_power + s.l1_power + s.l2_power + s.noc_power, s.peak_bandwidth,
            s.mean_bandwidth, s.peak_bandwidth, hardware.lanes, s.offchip_bandwidth, s.l2_needed,
            s.l1_needed, multicast(1), multicast(0), s.sizes[0], s.sizes[1],
            static_cast<double>(s.operations) / s.energy * 1e9, s.operations, s.pe_power,
            s.l1_power, s.l2_power, s.noc_power);
    for (int tensor = 0; tensor < 3; ++tensor) {
      row.add(tensor == 0 ? "," : ", ", s.l1[tensor].reads);
      row.add(", ", s.l1[tensor].writes, s.l2[tensor].reads, s.l2[tensor].writes, s.reuse[tensor]);
    }
    for (const Delay& delay : {s.ingress, s.egress, s.compute}) {
      row.add(", ", delay.min, delay.max, delay.mean);
    }
    row.add(", ", s.utilised_pes, s.intensity);
    out += '\n';
  }
  return out;
}

}  // namespace einloom::maestro
