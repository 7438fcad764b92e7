#include "formats/native/yaml.hpp"

#include <yaml.h>

#include <algorithm>
#include <new>
#include <set>

#include "formats/numbers.hpp"
#include "formats/text.hpp"

namespace einloom::yaml {
namespace {

constexpr std::size_t kBytesForANode = 16;
/// The tag of a value that leaves its key out.
constexpr std::string_view kNull = "!!null";

std::string_view view(const yaml_char_t* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

/// Where each key stands among a map's entries.
using Places = std::map<std::string_view, std::size_t>;

Places places_in(const Node& map) {
  Places places;
  for (const Entry& entry : map.entries) places.emplace(entry.key->text, places.size());
  return places;
}

/// How to mend a syntax error on this line, counted from 0, if it has one of the usual causes.
std::string advice_for(std::string_view text, std::size_t problem_line) {
  std::string_view line;
  for (std::size_t id = 0; id <= problem_line; ++id) {
    line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (trimmed(line).starts_with("//") || trimmed(line).starts_with("/*")) {
      return formatted("; begin the comment on line {} with '#'", id + 1);
    }
  }
  if (line.starts_with("```")) return "; remove Markdown's ``` lines";
  if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos) {
    return "; indent with spaces, not tabs";
  }
  if (line.find("einsum") < line.rfind('[') && line.rfind('[') != std::string_view::npos) {
    return "; inside { } or [ ], put the Einsum in straight quotes";
  }
  return "";
}

/// Builds nodes from libyaml's events.
class Builder {
 public:
  Builder(std::string_view text, const Source& file, Dialect dialect, std::deque<Node>& nodes,
          Anchors& anchors)
      : text_(text), file_(file), dialect_(dialect), nodes_(nodes), anchors_(anchors) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()),
                                 text.size());
  }
  ~Builder() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  std::vector<const Node*> documents() {
    std::vector<const Node*> roots;
    next();
    while (next() == YAML_DOCUMENT_START_EVENT) {
      next();
      const Node* root = node(0);
      if (root->kind != Node::Kind::kScalar || !root->text.empty()) roots.push_back(root);
      next();
    }
    return roots;
  }

 private:
  Source at(const yaml_mark_t& mark) const {
    return {file_.file, static_cast<int>(mark.line) + 1, static_cast<int>(mark.column) + 1};
  }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) throw syntax_error();
    return event_.type;
  }

  Error syntax_error() const {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR) {
      const std::string_view before = text_.substr(0, parser_.problem_offset);
      const yaml_mark_t mark{0, static_cast<std::size_t>(std::ranges::count(before, '\n')),
                             before.size() - (before.rfind('\n') + 1)};
      return {at(mark), "{}; save the file as UTF-8 text", parser_.problem};
    }
    std::string advice = advice_for(text_, parser_.problem_mark.line);
    if (advice.empty() && parser_.context != nullptr) {
      advice =
          formatted(" {} that starts on line {}", parser_.context, parser_.context_mark.line + 1);
    }
    return {at(parser_.problem_mark), "invalid YAML: {}{}", parser_.problem, advice};
  }

  const Node* node(int nesting) {
    const Source source = at(event_.start_mark);
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto found = anchors_.find(view(event_.data.alias.anchor));
      if (found == anchors_.end()) {
        throw Error(source, "no anchor '&{}' is complete before this alias",
                    view(event_.data.alias.anchor));
      }
      admit(*found->second, source, nesting);
      return found->second;
    }
    Node& built = nodes_.emplace_back();
    built.source = source;
    if (event_.type == YAML_SCALAR_EVENT) read_scalar(built);
    admit(built, source, nesting);
    std::string anchor;
    const auto properties = [&](const auto& data) {
      anchor = view(data.anchor);
      const std::string_view tag = view(data.tag);
      if (tag.empty() || tag.starts_with("tag:yaml.org,")) return;
      if (dialect_ == Dialect::kPlain) {
        throw Error(source, "unknown tag '{}'; this format has none", tag);
      }
      built.tag = tag;
    };
    if (event_.type == YAML_SCALAR_EVENT) {
      properties(event_.data.scalar);
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      properties(event_.data.sequence_start);
      built.kind = Node::Kind::kList;
      while (next() != YAML_SEQUENCE_END_EVENT) built.items.push_back(child(built, nesting));
    } else {
      properties(event_.data.mapping_start);
      read_map(built, nesting);
      std::erase_if(built.entries, [](const Entry& entry) { return entry.value->tag == kNull; });
    }
    built.anchored = !anchor.empty();
    if (built.anchored) anchors_[anchor] = &built;
    return &built;
  }

  const Node* child(Node& parent, int nesting) {
    const Node* read = node(nesting + 1);
    parent.expanded_size += read->expanded_size;
    parent.height = std::max(parent.height, read->height + 1);
    return read;
  }

  void admit(const Node& node, const Source& source, int nesting) {
    if (nesting + node.height > kMaxNesting) {
      throw Error(source, "nested over {} deep", kMaxNesting);
    }
    expanded_size_ += node.expanded_size;
    if (expanded_size_ > kMaxExpandedNodes) {
      throw Error(source, "the file holds over {} values, with its aliases written out",
                  kMaxExpandedNodes);
    }
  }

  void read_scalar(Node& node) const {
    const auto& scalar = event_.data.scalar;
    std::string& text = node.text.assign(scalar.value, scalar.value + scalar.length);
    node.expanded_size += text.size() / kBytesForANode;
    if (text.find('\0') != std::string::npos) {
      throw Error(node.source, "this text holds a NUL character; remove it");
    }
    if (dialect_ != Dialect::kPlain) return;
    if (text == "…") text = "...";
    if (scalar.style != YAML_PLAIN_SCALAR_STYLE) return;
    if (starts_with_quote(text)) {
      throw Error(node.source, "YAML takes only straight quotes; replace these with \" or '");
    }
    if (text == "null" || text == "Null" || text == "NULL" || text == "~") node.tag = kNull;
  }

  void read_map(Node& map, int nesting) {
    map.kind = Node::Kind::kMap;
    std::set<std::string_view> keys;
    std::vector<Entry> merges;
    while (next() != YAML_MAPPING_END_EVENT) {
      const Node* key = child(map, nesting);
      next();
      const Node* value = child(map, nesting);
      const std::string& name = key->scalar("a key");
      const bool lenient = dialect_ == Dialect::kTimeloop;
      const bool is_merge = name == "<<" || (lenient && name == "<<<");
      if (!keys.insert(name).second && !(lenient && is_merge)) {
        throw Error(key->source, "repeated key '{}'", name);
      }
      (is_merge ? merges : map.entries).push_back({key, value});
    }
    if (merges.empty()) return;
    Places places = places_in(map);
    for (const auto& [key, value] : merges) {
      for (const Node* other :
           value->kind == Node::Kind::kList ? value->items : std::vector{value}) {
        other->map("what '<<' merges");
        merge(map, places, *other, key->text == "<<<", nesting);
      }
    }
  }

  /// Adds the entries that `map` lacks. If `recursive`, maps that both have are merged in turn, and
  /// lists are joined.
  void merge(Node& map, Places& places, const Node& other, bool recursive, int nesting) {
    if (nesting > kMaxNesting) throw Error(map.source, "nested over {} deep", kMaxNesting);
    for (const Entry& entry : other.entries) {
      const auto [place, is_new] = places.emplace(entry.key->text, map.entries.size());
      if (is_new) {
        map.entries.push_back(entry);
        continue;
      }
      const Node*& own = map.entries[place->second].value;
      if (!recursive || own->kind != entry.value->kind || own->kind == Node::Kind::kScalar ||
          own->tag == "!nomerge") {
        continue;
      }
      Node& joined = nodes_.emplace_back(*own);
      joined.items.insert(joined.items.end(), entry.value->items.begin(), entry.value->items.end());
      joined.expanded_size += entry.value->expanded_size;
      Places inner = places_in(joined);
      merge(joined, inner, *entry.value, true, nesting + 1);
      own = &joined;
    }
  }

  std::string_view text_;
  const Source& file_;
  Dialect dialect_;
  std::deque<Node>& nodes_;
  Anchors& anchors_;
  std::size_t expanded_size_ = 0;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace

const Node* Node::find(std::string_view key) const {
  for (const Entry& entry : entries) {
    if (entry.key->text == key) return entry.value;
  }
  return nullptr;
}

const std::string& Node::scalar(std::string_view what) const {
  if (kind != Kind::kScalar) throw Error(source, "{} must be a single value", what);
  if (text.empty()) throw Error(source, "{} has no value", what);
  return text;
}

const std::vector<const Node*>& Node::list(std::string_view what) const {
  if (kind != Kind::kList) throw Error(source, "{} must be a list", what);
  return items;
}

const std::vector<Entry>& Node::map(std::string_view what) const {
  if (kind != Kind::kMap) throw Error(source, "{} must be a map of 'key: value' pairs", what);
  for (const Entry& entry : entries) {
    if (entry.value->kind != Kind::kScalar || !entry.value->text.empty()) continue;
    const Node& key = *entry.key;
    if (key.text.find(':') != std::string::npos) {
      throw Error(key.source, "'{}' needs a space after its colon", key.text);
    }
    if (starts_with_digit(key.text) && &entry != entries.data()) {
      throw Error(key.source, "the comma before '{}' ends a value; {}", key.text, kNumberAdvice);
    }
  }
  return entries;
}

const Node& Node::require(std::string_view key, std::string_view what) const {
  if (const Node* value = find(key)) return *value;
  throw Error(source, "{} needs '{}'", what, key);
}

void Node::allow(std::initializer_list<std::string_view> known, std::string_view what) const {
  for (const Entry& entry : map(what)) {
    if (std::ranges::find(known, entry.key->text) == known.end()) {
      throw unknown_name("key", entry.key->name("a key"), known);
    }
  }
}

std::vector<Name> Node::names(std::string_view what) const {
  if (kind != Kind::kList) return {name(what)};
  std::vector<Name> all;
  for (const Node* item : items) all.push_back(item->name(what));
  return all;
}

bool starts_with_quote(std::string_view text) {
  return with_plain_signs(text.substr(0, 3)).find_first_of("\"'") == 0;
}

std::vector<const Node*> Documents::parse(std::string_view text, const Source& file) {
  if (dialect_ == Dialect::kPlain) anchors_.clear();
  return Builder(with_plain_spaces(text), file, dialect_, nodes_, anchors_).documents();
}

}  // namespace einloom::yaml
