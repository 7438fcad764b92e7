#include "cli/maestro_flags.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "formats/numbers.hpp"

namespace einloom::cli {
namespace {

constexpr Count kMaxSweepPoints = 100'000;

/// All of MAESTRO's flags. Only these can be abbreviated, so ours make none of its short forms
/// ambiguous.
constexpr auto kMaestroFlags = std::to_array<std::string_view>({"help",
                                                                "Mapping_file",
                                                                "HW_file",
                                                                "num_pes",
                                                                "num_simd_lanes",
                                                                "noc_bw_cstr",
                                                                "noc_hops",
                                                                "noc_hop_latency",
                                                                "noc_mc_support",
                                                                "offchip_bw_cstr",
                                                                "l1_size_cstr",
                                                                "l2_size_cstr",
                                                                "print_res",
                                                                "print_res_csv_file",
                                                                "print_log_file",
                                                                "msg_print_lv",
                                                                "bw_sweep",
                                                                "top_bw_only",
                                                                "min_noc_bw",
                                                                "max_noc_bw",
                                                                "bw_tick",
                                                                "do_implicit_reduction",
                                                                "do_reduction_op",
                                                                "do_fg_sync",
                                                                "do_dse",
                                                                "full_buffer",
                                                                "verbose",
                                                                "print_design_space",
                                                                "print_space",
                                                                "min_num_PEs",
                                                                "max_num_PEs",
                                                                "pe_tick",
                                                                "area_constraint",
                                                                "power_constraint",
                                                                "optimization_target",
                                                                "dataflow_file",
                                                                "layer_file"});

constexpr auto kReplacedByHardwareFile =
    std::to_array<std::string_view>({"num_pes", "l1_size_cstr", "l2_size_cstr", "noc_bw_cstr",
                                     "offchip_bw_cstr", "noc_hops", "noc_hop_latency"});

std::string_view full_name(std::string_view written) {
  if (written == "DFSL_file") return "Mapping_file";  // Its name in MAESTRO's earlier releases.
  std::vector<std::string_view> all(kMaestroFlags.begin(), kMaestroFlags.end());
  std::ranges::remove_copy(maestro::hardware_keys(), std::back_inserter(all), "NoC_NumHops");
  all.emplace_back("apply_dataflow");
  if (const auto exact = std::ranges::find(all, written); exact != all.end()) return *exact;
  std::vector<std::string_view> matches;
  std::ranges::copy_if(kMaestroFlags, std::back_inserter(matches),
                       [&](std::string_view flag) { return flag.starts_with(written); });
  if (matches.empty()) throw unknown_name("flag", {std::string(written)}, all);
  if (matches.size() > 1) {
    throw Error({}, "--{} could be any of --{}", written, fmt::join(matches, ", --"));
  }
  return matches.front();
}

/// The flags given. Each is taken once, so that those left over are known to have had no effect.
class Given {
 public:
  explicit Given(std::span<const std::string_view> arguments) {
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      const std::string_view argument = arguments[at] == "-h" ? "--help" : arguments[at];
      if (!argument.starts_with("--")) {
        throw Error({}, "expected a flag such as --Mapping_file=FILE, but found '{}'", argument);
      }
      const std::size_t equals = argument.find('=');
      const std::string_view name = full_name(argument.substr(0, equals).substr(2));
      std::string_view value;
      if (equals != std::string_view::npos) {
        value = argument.substr(equals + 1);
      } else if (name != "help") {
        if (++at == arguments.size() || arguments[at].starts_with("--")) {
          throw Error({}, "--{} needs a value", name);
        }
        value = arguments[at];
      }
      if (!values_.emplace(name, value).second) throw Error({}, "--{} is given twice", name);
    }
  }

  std::optional<std::string> take(std::string_view name) {
    auto node = values_.extract(name);
    return node ? std::optional(std::move(node.mapped())) : std::nullopt;
  }

  bool take_bool(std::string_view name, bool otherwise) {
    const std::optional<std::string> value = take(name);
    return value ? parse_bool({*value}, formatted("--{}", name)) : otherwise;
  }

  Count take_count(std::string_view name, Count otherwise, Count least = 1) {
    const std::optional<std::string> value = take(name);
    return value ? parse_count({*value}, formatted("--{}", name), least) : otherwise;
  }

  std::vector<std::string_view> left() const {
    std::vector<std::string_view> names;
    names.reserve(values_.size());
    for (const auto& [name, value] : values_) names.push_back(name);
    return names;
  }

 private:
  std::map<std::string_view, std::string> values_;
};

maestro::Hardware take_hardware(Given& given, std::vector<std::string>& notes) {
  maestro::Hardware hardware;
  const std::string file = given.take("HW_file").value_or("");
  if (file.empty()) {
    hardware.pes = 7;
    hardware.offchip_bandwidth = 70000;
    const Count hops = given.take_count("noc_hops", 1, 0);
    hardware.noc_latency = checked_mul(hops, given.take_count("noc_hop_latency", 0, 0));
  } else {
    maestro::read_hardware(read_input(file), hardware);
    for (const std::string_view flag : kReplacedByHardwareFile) {
      if (!given.take(flag)) continue;
      notes.push_back(formatted("--{} has no effect: as in MAESTRO, --HW_file replaces it", flag));
    }
  }
  for (const std::string_view key : maestro::hardware_keys()) {
    if (const std::optional<std::string> value = given.take(key)) {
      maestro::set_hardware_key(hardware, {std::string(key)}, {*value});
    }
  }
  hardware.multicast = given.take_bool("noc_mc_support", true);
  return hardware;
}

void take_sweep(Given& given, const maestro::Hardware& hardware, MaestroFlags& flags) {
  const bool sweep = given.take_bool("bw_sweep", false);
  const bool top_only = given.take_bool("top_bw_only", false);
  if (sweep != top_only) {
    flags.notes.emplace_back("a sweep needs both --bw_sweep=true and --top_bw_only=true");
  }
  if (!sweep || !top_only) return flags.machines.push_back(hardware);
  const Count first = given.take_count("min_noc_bw", 512);
  const Count last = given.take_count("max_noc_bw", 512);
  const Count tick = given.take_count("bw_tick", 4);
  if (last < first) throw Error({}, "--max_noc_bw ({}) is below --min_noc_bw ({})", last, first);
  const Count points = (last - first) / tick + 1;
  if (points > kMaxSweepPoints) {
    throw Error({}, "the sweep has {} points, and the limit is {}; raise --bw_tick", points,
                kMaxSweepPoints);
  }
  if (hardware.noc_bandwidth) flags.notes.emplace_back("the sweep replaces noc_bw_cstr");
  for (Count point = 0; point < points; ++point) {
    flags.machines.emplace_back(hardware).noc_bandwidth = first + point * tick;
  }
}

}  // namespace

MaestroFlags parse_maestro_flags(std::span<const std::string_view> arguments) {
  Given given(arguments);
  MaestroFlags flags;
  flags.help = given.take("help").has_value();
  if (flags.help) return flags;
  flags.mapping_file = given.take("Mapping_file").value_or("");
  if (flags.mapping_file.empty()) throw Error({}, "--Mapping_file is required; see --help");
  flags.dataflow = given.take("apply_dataflow");
  flags.print_report = given.take_bool("print_res", true);
  flags.write_csv = given.take_bool("print_res_csv_file", true);
  take_sweep(given, take_hardware(given, flags.notes), flags);

  std::vector<std::string_view> unused;
  if (given.take_bool("print_log_file", false)) unused.emplace_back("print_log_file");
  if (given.take_count("msg_print_lv", 0, 0) != 0) unused.emplace_back("msg_print_lv");
  std::ranges::copy(given.left(), std::back_inserter(unused));
  if (!unused.empty()) {
    flags.notes.push_back(formatted("accepted with no effect: --{}", fmt::join(unused, ", --")));
  }
  return flags;
}

std::string_view maestro_help() {
  return R"(Costs a MAESTRO mapping file, with MAESTRO's flags, report and CSV.
Usage: einloom maestro --Mapping_file=FILE [--FLAG=VALUE]...

Files:
  --Mapping_file FILE       The layers and their dataflows; also --DFSL_file
  --HW_file FILE            Replaces the flags marked *
  --apply_dataflow FILE     One dataflow, or a built-in's name, for every layer
Hardware (sizes in elements, bandwidths in elements per cycle):
  --num_pes N *             [7]
  --num_simd_lanes N        [1]
  --l1_size_cstr N *, --l2_size_cstr N *, --noc_bw_cstr N *     [no limit]
  --offchip_bw_cstr N *     [70000]
  --noc_hops N *, --noc_hop_latency N *     Their product is the NoC's latency [1, 0]
  --noc_mc_support BOOL     Whether the NoC multicasts [true]
Output:
  --print_res BOOL          The report on standard output [true]
  --print_res_csv_file BOOL Append a row for each layer to the mapping's CSV [true]
Sweep of the NoC's bandwidth, with --bw_sweep=true --top_bw_only=true:
  --min_noc_bw N [512], --max_noc_bw N [512], --bw_tick N [4]
Constants (the defaults are MAESTRO's):
  --mac_energy X            nJ
  --l1_energy X, --l2_energy X, --dram_energy X, --noc_energy X   in MAC energies
  --mac_area X, --sram_area X, --bus_area X, --arbiter_area X     um^2
  --mac_power X, --sram_power X, --bus_power X, --arbiter_power X mW

MAESTRO's flags can be shortened while they stay unique. Its other flags are accepted, and a note
says that they have no effect.
)";
}

}  // namespace einloom::cli
