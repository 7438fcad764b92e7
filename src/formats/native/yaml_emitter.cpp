#include "formats/native/yaml_emitter.hpp"

#include <yaml.h>

#include <algorithm>
#include <new>
#include <stdexcept>

#include "formats/native/yaml.hpp"
#include "formats/text.hpp"
#include "ir/error.hpp"

namespace einloom::yaml {
namespace {

/// Whether other programs would read it, unquoted, as a number, a truth value, null or a merge.
bool looks_typed(std::string_view value) {
  if (value.empty() || value.find_first_of("+-.~<=") == 0) return value != "...";
  const std::string word = lowercase(value);
  const std::initializer_list<std::string_view> kWords{"true", "false", "yes", "no",
                                                       "on",   "off",   "null"};
  const bool numeric = starts_with_digit(word) &&
                       word.find_first_not_of("0123456789abcdefox_.:+-") == std::string::npos;
  return numeric || std::ranges::count(kWords, word) != 0;
}

}  // namespace

struct Emitter::State {
  yaml_emitter_t emitter{};
  yaml_event_t event{};
  std::string written;

  /// `initialised` is what libyaml returned for `event`.
  void emit(int initialised) {
    if (initialised == 0) throw std::bad_alloc();
    if (yaml_emitter_emit(&emitter, &event) == 0) {
      throw std::logic_error(emitter.problem != nullptr ? emitter.problem : "cannot write YAML");
    }
  }

  void scalar(std::string_view value, yaml_scalar_style_t style) {
    std::string copy(value);
    const int initialised = yaml_scalar_event_initialize(
        &event, nullptr, nullptr, reinterpret_cast<yaml_char_t*>(copy.data()),
        static_cast<int>(copy.size()), 1, 1, style);
    if (initialised == 0) throw Error({}, "a name is not UTF-8 text, so YAML cannot hold it");
    emit(initialised);
  }
};

Emitter::Emitter() : state_(std::make_unique<State>()) {
  if (yaml_emitter_initialize(&state_->emitter) == 0) throw std::bad_alloc();
  const auto append = [](void* written, unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(written)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  };
  yaml_emitter_set_output(&state_->emitter, append, &state_->written);
  yaml_emitter_set_unicode(&state_->emitter, 1);
  yaml_emitter_set_width(&state_->emitter, -1);
  state_->emit(yaml_stream_start_event_initialize(&state_->event, YAML_UTF8_ENCODING));
  state_->emit(yaml_document_start_event_initialize(&state_->event, nullptr, nullptr, nullptr, 1));
}

Emitter::~Emitter() { yaml_emitter_delete(&state_->emitter); }

void Emitter::begin_map(bool in_line) {
  state_->emit(yaml_mapping_start_event_initialize(
      &state_->event, nullptr, nullptr, 1,
      in_line ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE));
}

void Emitter::end_map() { state_->emit(yaml_mapping_end_event_initialize(&state_->event)); }

void Emitter::begin_list(bool in_line) {
  state_->emit(yaml_sequence_start_event_initialize(
      &state_->event, nullptr, nullptr, 1,
      in_line ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE));
}

void Emitter::end_list() { state_->emit(yaml_sequence_end_event_initialize(&state_->event)); }

void Emitter::text(std::string_view value) {
  const bool quoted = looks_typed(value) || starts_with_quote(value);
  state_->scalar(value, quoted ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
}

void Emitter::literal(std::string_view value) { state_->scalar(value, YAML_PLAIN_SCALAR_STYLE); }

std::string Emitter::finish() && {
  state_->emit(yaml_document_end_event_initialize(&state_->event, 1));
  state_->emit(yaml_stream_end_event_initialize(&state_->event));
  return std::move(state_->written);
}

}  // namespace einloom::yaml
