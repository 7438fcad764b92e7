#include "cli/view_options.hpp"

#include <fmt/ranges.h>

#include <filesystem>

#include "api/evaluate.hpp"
#include "api/explain.hpp"
#include "api/layers.hpp"
#include "formats/numbers.hpp"
#include "formats/text.hpp"

namespace einloom::cli {
namespace {

/// Without folders, since a page is passed on.
std::string title_of(const std::vector<std::string>& files) {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const std::string& file : files) names.push_back(std::filesystem::path(file).filename());
  return formatted("{}", fmt::join(names, ", "));
}

}  // namespace

std::vector<Option> ViewOptions::options(SharedOptions& shared) {
  std::vector<Option> all = shared.options();
  all.insert(
      all.end(),
      {{"--explain", &explain_, "", "Derive each count from the loops that cause it", {"--csv"}},
       {"--focus", &focus_, "NAME", "Explain only this memory or tensor"},
       {"--report", &page_, "FILE", "Also write an HTML page that works offline"},
       {"--beside", &beside_files_, "FILE", "A whole design for the page to compare this one with"},
       {"--window-at", &window_at_, "DIM=N,...",
        "Picture the run from the step that computes this point"},
       {"--window-steps", &window_steps_, "N",
        formatted("How many steps the page pictures ({})", window_.steps)}});
  return all;
}

Network ViewOptions::load(const SharedOptions& shared) {
  if (!focus_.empty() && !explain_) throw Error({}, "--focus needs --explain");
  if (!page_ && (!beside_files_.empty() || window_at_ || window_steps_)) {
    throw Error({}, "--beside, --window-at and --window-steps need --report FILE");
  }
  if (window_at_) {
    window_.at = parse_assignments(split(*window_at_, ','), "--window-at", "k=8,p=14");
  }
  if (window_steps_) {
    window_.steps = parse_count({*window_steps_}, "--window-steps", 1, kMaxWindowSteps);
  }
  if (page_) shared.check_output("--report", *page_, ".html");
  Network network = shared.load();
  check_focus(network, focus_);
  if (const auto note = check_window(network, window_)) network.notes.push_back(*note);
  if (!beside_files_.empty()) load_beside(shared);
  return network;
}

void ViewOptions::load_beside(const SharedOptions& shared) {
  Network other = einloom::load(beside_files_);
  if (shared.layer() && other.layers.size() > 1) other = only_layer(other, *shared.layer());
  const Result result = evaluate(other);
  for (const LayerResult& layer : result.layers) {
    if (layer.error) throw Error({}, "--beside: layer '{}': {}", layer.name, layer.error->what());
  }
  for (const std::string& note : result.notes) tell("note", "--beside: " + note);
  beside_ = report_json(other, result, std::nullopt);
}

ExitStatus ViewOptions::report(const SharedOptions& shared, const Network& network,
                               const Result& result, const std::function<void()>& write_own) const {
  // Files come first, as a pipe that closes early ends the program while it prints.
  std::vector<Error> failures;
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const Error& error) {
      failures.push_back(error);
    }
  };
  if (write_own) attempt(write_own);
  if (page_) {
    attempt([&] {
      write_report(*page_, title_of(shared.input_names()), report_json(network, result, window_),
                   title_of(beside_files_), beside_);
    });
  }
  print(!explain_       ? shared.text(result)
        : shared.json() ? explain_json(network, result, focus_)
                        : shared.text(result) + explain_text(network, result, focus_));
  const ExitStatus status = tell_outcome(result.notes, result.layers);
  for (const Error& failure : failures) tell("error", failure.what());
  return status == kSuccess && !failures.empty() ? kBadInput : status;
}

}  // namespace einloom::cli
