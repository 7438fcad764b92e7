#include "sweep/designs.hpp"

#include <algorithm>

#include "formats/maestro/lowering.hpp"
#include "formats/native/constraints.hpp"
#include "formats/native/yaml_writer.hpp"
#include "formats/numbers.hpp"
#include "ir/cascade.hpp"
#include "ir/gpu.hpp"
#include "ir/names.hpp"

namespace einloom::sweep {
namespace {

using Kind = Parameter::Kind;

bool alike(const maestro::LayerText& one, const maestro::LayerText& other) {
  return one.type == other.type && one.declared == other.declared && one.strides == other.strides &&
         one.dataflow->directives == other.dataflow->directives;
}

bool alike(const Layer& one, const Layer& other) {
  const auto comparable = [](const Layer& layer) {
    return !layer.error && layer.architecture &&
           !is_cascade(layer.workload, *layer.architecture, layer.mapping.get());
  };
  const auto same_dimension = [](const Dimension& first, const Dimension& second) {
    return first.size == second.size && first.name == second.name;
  };
  if (one.architecture != other.architecture ||
      !std::ranges::equal(one.workload.dimensions, other.workload.dimensions, same_dimension) ||
      !comparable(one) || !comparable(other)) {
    return false;
  }
  const std::vector<Tensor>& tensors = one.workload.einsums.front().tensors;
  const std::vector<Tensor>& others = other.workload.einsums.front().tensors;
  if (tensors.size() != others.size()) return false;
  for (int id = 0; id < std::ssize(tensors); ++id) {
    if (tensors[id].name != others[id].name || tensors[id].terms != others[id].terms ||
        own_width(one.workload, id) != own_width(other.workload, id)) {
      return false;
    }
  }
  return one.mapping == other.mapping ||
         native::write_yaml(*one.mapping) == native::write_yaml(*other.mapping);
}

/// Notes each layer's name and place. With `merge`, it leaves the first of those that are alike.
template <typename AnyLayer>
void index_layers(std::vector<AnyLayer>& layers, bool merge, std::vector<std::string>& names,
                  std::vector<int>& places) {
  std::vector<AnyLayer> distinct;
  for (AnyLayer& layer : layers) {
    const auto twin = std::ranges::find_if(
        distinct, [&](const AnyLayer& each) { return merge && alike(each, layer); });
    names.push_back(layer.name);
    places.push_back(static_cast<int>(twin - distinct.begin()));
    if (twin == distinct.end()) distinct.push_back(std::move(layer));
  }
  layers = std::move(distinct);
}

std::vector<Count> fanout_sizes(const Architecture& architecture) {
  std::vector<Count> sizes;
  for (const Level& level : architecture.levels) {
    if (const Fanout* fanout = level.fanout()) sizes.push_back(fanout->size);
  }
  return sizes;
}

bool same_fanouts(const Architecture& one, const Architecture& other) {
  return std::ranges::equal(one.levels, other.levels, [](const Level& first, const Level& second) {
    return first.fanout() == nullptr ||
           (second.fanout() != nullptr && first.fanout()->size == second.fanout()->size);
  });
}

Error unknown_level(const Knob& knob, const Architecture& architecture) {
  std::vector<std::string_view> known;
  for (const Level& level : architecture.levels) known.emplace_back(level.name.text);
  known.emplace_back(architecture.compute.name.text);
  if (architecture.second_unit) known.emplace_back(architecture.second_unit->compute.name.text);
  return unknown_name("level", {knob.level()}, known);
}

/// Refuses a parameter that would change nothing on this kind of machine, or the wrong thing.
void check_applies(const Parameter& parameter, bool maestros) {
  if (parameter.kind == Kind::kHardware && !maestros) {
    throw Error({}, "'{}' is a key of MAESTRO's hardware; for this architecture, vary LEVEL.KEY",
                parameter.name);
  }
  if (!parameter.knob || !maestros) return;
  if (parameter.knob->key() == "size" || parameter.knob->key() == "spare") {
    throw Error({}, "on MAESTRO's machine, vary 'pes' in place of '{}'", parameter.name);
  }
  if (parameter.reach == Reach::kChip) {
    throw Error({},
                "MAESTRO's machine has its own area and power; in place of '{}', vary constants "
                "such as 'sram_area' and 'mac_power'",
                parameter.name);
  }
}

}  // namespace

Reach Designs::move_to(Count point) {
  // If this fails, the next call starts over.
  const std::optional<Count> before = std::exchange(point_, std::nullopt);
  const Reach reach = before ? space_.reach_between(*before, point) : Reach::kInputs;
  if (reach == Reach::kInputs || (reach == Reach::kPes && loaded_.dataflows.empty())) load(point);
  hardware_ = loaded_.hardware;
  for (const Parameter& each : space_.parameters()) {
    if (each.kind == Kind::kHardware) set_hardware(*hardware_, each.name, each.value_at(point));
    if (each.kind == Kind::kPes) hardware_->pes = parse_count({each.value_at(point)}, each.name);
  }
  if (reach >= Reach::kPes) {
    if (!loaded_.dataflows.empty()) lower_dataflows();
    adopt_architectures();
  }
  turn_knobs(point, reach);
  point_ = point;
  return reach;
}

void Designs::load(Count point) {
  loaded_ = load_point(request_, space_, point);
  for (const Parameter& each : space_.parameters()) {
    check_applies(each, loaded_.hardware.has_value());
  }
  names_.clear();
  places_.clear();
  index_layers(loaded_.dataflows, true, names_, places_);
  index_layers(loaded_.network.layers, fixed(), names_, places_);
}

void Designs::lower_dataflows() {
  Network& network = loaded_.network;
  const bool first = network.layers.empty();
  std::vector<std::string> told_already;
  network.layers.clear();
  for (const maestro::LayerText& text : loaded_.dataflows) {
    network.layers.push_back(lower(text, *hardware_, first ? network.notes : told_already));
  }
}

/// Gives the layers architectures that may be changed, and that they share where they can.
void Designs::adopt_architectures() {
  given_.clear();
  turned_.clear();
  for (Layer& layer : loaded_.network.layers) {
    if (!layer.architecture) continue;
    const auto id =
        std::ranges::find_if(given_,
                             [&](const auto& each) {
                               return each == layer.architecture ||
                                      (hardware_ && same_fanouts(*each, *layer.architecture));
                             }) -
        given_.begin();
    if (id == std::ssize(given_)) {
      given_.push_back(layer.architecture);
      turned_.push_back(std::make_shared<Architecture>());
    }
    layer.architecture = turned_[id];
  }
}

void Designs::turn_knobs(Count point, Reach reach) {
  const bool rebuild = space_.varies(Kind::kHardware);
  for (std::size_t id = 0; id < given_.size(); ++id) {
    if (!rebuild) {
      *turned_[id] = *given_[id];
    } else if (loaded_.dataflows.empty()) {
      *turned_[id] = maestro::open_architecture(*hardware_);
    } else {
      *turned_[id] = maestro::architecture_of(*hardware_, fanout_sizes(*given_[id]));
    }
  }
  bool check_names = false;
  for (const Parameter& each : space_.parameters()) {
    if (!each.knob || turned_.empty()) continue;
    const std::string value = each.value_at(point);
    bool found = false;
    for (const auto& architecture : turned_) found = each.knob->turn(*architecture, value) || found;
    if (!found) throw unknown_level(*each.knob, *turned_.front());
    check_names = check_names || (reach >= each.reach && each.knob->names_tensors_or_dimensions());
  }
  for (const auto& architecture : turned_) {
    if (architecture->gpu) check_gpu_levels(*architecture, architecture->source);
  }
  if (!check_names) return;
  for (const auto& architecture : turned_) native::check_shared_names(network(), *architecture);
}

Network Designs::whole() const {
  Network all = network();
  all.layers.clear();
  for (std::size_t id = 0; id < places_.size(); ++id) {
    all.layers.emplace_back(network().layers[places_[id]]).name = names_[id];
  }
  return all;
}

}  // namespace einloom::sweep
