#include "formats/timeloop/problem.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "formats/numbers.hpp"
#include "ir/names.hpp"
#include "ir/unknown_among.hpp"

namespace einloom::timeloop {
namespace {

/// The shapes that Timeloop installs.
constexpr std::string_view kNamedShapes = R"(
cnn_layer:
  name: CNN_Layer
  dimensions: [R, S, P, Q, C, K, N]
  coefficients: [{name: Wstride, default: 1}, {name: Hstride, default: 1},
                 {name: Wdilation, default: 1}, {name: Hdilation, default: 1}]
  data_spaces:
    - {name: Weights, projection: [C, K, R, S]}
    - name: Inputs
      projection: [N, C, [[R, Wdilation], [P, Wstride]], [[S, Hdilation], [Q, Hstride]]]
    - {name: Outputs, projection: [N, K, Q, P], read_write: true}
gemm_ABZ:
  name: gemm_ABZ
  dimensions: [M, N, K]
  data_spaces:
    - {name: A, projection: [M, K]}
    - {name: B, projection: [N, K]}
    - {name: Z, projection: [M, N], read_write: true}
)";

const yaml::Node& named_shape(const Name& name, const Shapes& given, yaml::Documents& documents) {
  if (const auto found = given.find(stem_of(name.text)); found != given.end())
    return *found->second;
  const yaml::Node& shapes = *documents.parse(kNamedShapes, name.source).front();
  std::string word = keyword(stem_of(name.text));
  if (word == "CNN_Layer") word = "cnn_layer";
  if (const yaml::Node* shape = shapes.find(word)) return *shape;
  throw Error(name.source,
              "unknown shape '{}'; the named ones are cnn_layer and gemm_ABZ, so pass the file "
              "of this name, or write it out under 'shape'",
              name.text);
}

class ProblemReader {
 public:
  ProblemReader(const yaml::Node& problem, const yaml::Node& shape, Scopes& scopes, Notes& notes)
      : problem_(problem), shape_(shape), scopes_(scopes), notes_(notes) {
    const yaml::Node* instance = field(problem, "instance");
    instance_ = instance != nullptr ? instance : &problem;
    instance_->map("'instance'");
  }

  Layer run() && {
    allow_fields(shape_, {"name", "dimensions", "coefficients", "data_spaces", "flatten"},
                 "'shape'");
    if (const yaml::Node* flatten = field(shape_, "flatten"); flatten && !is_empty(*flatten)) {
      throw not_modelled(flatten->source, "flatten", "loops over several dimensions at once");
    }
    read_dimensions();
    read_coefficients();
    read_data_spaces();
    check_rest_of_instance();
    check_rest_of_problem();
    const yaml::Node* name = field(problem_, "name");
    if (name == nullptr) name = field(shape_, "name");
    layer_.name =
        name != nullptr ? name->scalar("'name'") : layer_.workload.einsums[0].tensors.back().name;
    return std::move(layer_);
  }

 private:
  Count count(const yaml::Node& value, std::string_view key, Count least = 1) {
    return scopes_.count({&value, scopes_.outermost()}, key, least);
  }

  void read_dimensions() {
    const yaml::Node& names = required_field(shape_, "dimensions", "'shape'");
    if (names.list("'dimensions'").size() > kMaxIds) {
      throw Error(names.source, "the limit is {} dimensions", kMaxIds);
    }
    for (const Name& name : names.names("a dimension")) {
      if (find_dimension(layer_.workload, name.text)) {
        throw Error(name.source, "dimension '{}' is listed twice", name.text);
      }
      const yaml::Node* size = instance_->find(name.text);
      if (size == nullptr) {
        throw Error(instance_->source, "dimension '{}' has no size; add it here", name.text);
      }
      layer_.workload.dimensions.push_back({name.text, count(*size, name.text)});
    }
  }

  void read_coefficients() {
    for (const yaml::Node* coefficient : items_of(shape_, "coefficients")) {
      allow_fields(*coefficient, {"name", "default"}, "a coefficient");
      const std::string& name =
          required_field(*coefficient, "name", "a coefficient").scalar("'name'");
      const yaml::Node* given = instance_->find(name);
      coefficients_[name] =
          given != nullptr ? given : &required_field(*coefficient, "default", "a coefficient");
    }
  }

  Term read_term(const yaml::Node& node, int rank) {
    const std::vector<Name> parts = node.names("a term");
    if (parts.empty() || parts.size() > 2) {
      throw Error(node.source, "a term is [dimension] or [dimension, coefficient]");
    }
    Term term{rank, dimension_id(layer_.workload, parts[0]), 1};
    if (parts.size() == 1) return term;
    const auto coefficient = coefficients_.find(parts[1].text);
    if (coefficient == coefficients_.end()) {
      throw unknown_among("coefficient", parts[1], coefficients_ | std::views::keys);
    }
    term.coefficient = count(*coefficient->second, coefficient->first, 0);
    const Dimension& dimension = layer_.workload.dimensions[term.dimension];
    if (term.coefficient == 0 && dimension.size > 1) {
      notes_.push_back(located(coefficient->second->source,
                               formatted("'{}' is 0, so as in Timeloop, '{}' does not move the "
                                         "index; write 1 for no stride or dilation",
                                         coefficient->first, dimension.name)));
    }
    return term;
  }

  Tensor read_tensor(const yaml::Node& space, bool is_output) {
    Tensor tensor{required_field(space, "name", "a data space").scalar("'name'"), {}};
    int rank = 0;
    IdSet seen = 0;
    for (const yaml::Node* sum :
         required_field(space, "projection", "a data space").list("'projection'")) {
      if (rank == kMaxIds) throw Error(sum->source, "'{}' has too many ranks", tensor.name);
      const std::vector terms =
          sum->kind == yaml::Node::Kind::kList ? sum->items : std::vector{sum};
      for (const yaml::Node* node : terms) {
        const Term term = read_term(*node, rank);
        if (is_output && (terms.size() > 1 || term.coefficient != 1 || has(seen, term.dimension))) {
          throw Error(sum->source,
                      "each rank of the read-write data space '{}' must be a plain dimension of "
                      "its own; einloom does not model outputs that overlap or have strides",
                      tensor.name);
        }
        if (term.coefficient == 0) continue;
        seen |= only(term.dimension);
        const auto same = std::ranges::find_if(tensor.terms, [&](const Term& other) {
          return other.rank == rank && other.dimension == term.dimension;
        });
        if (same == tensor.terms.end()) {
          tensor.terms.push_back(term);
        } else {
          same->coefficient = checked_add(same->coefficient, term.coefficient);
        }
      }
      if (!tensor.terms.empty()) rank = tensor.terms.back().rank + 1;
    }
    return tensor;
  }

  void read_data_spaces() {
    const yaml::Node& spaces = required_field(shape_, "data_spaces", "'shape'");
    if (spaces.list("'data_spaces'").size() > kMaxIds) {
      throw Error(spaces.source, "the limit is {} data spaces", kMaxIds);
    }
    Einsum& einsum = layer_.workload.einsums.emplace_back();
    einsum.source = problem_.source;
    std::vector<Tensor> outputs;
    for (const yaml::Node* space : spaces.items) {
      allow_fields(*space, {"name", "projection", "read_write", "ranks"}, "a data space");
      const yaml::Node* flag = field(*space, "read_write");
      const bool is_output = flag != nullptr && parse_bool(flag->name("it"), "'read_write'");
      Tensor tensor = read_tensor(*space, is_output);
      if (std::ranges::count(einsum.tensors, tensor.name, &Tensor::name) != 0 ||
          std::ranges::count(outputs, tensor.name, &Tensor::name) != 0) {
        throw Error(space->source, "two data spaces are named '{}'", tensor.name);
      }
      std::vector<Tensor>& list = is_output ? outputs : einsum.tensors;
      // The first operand has the role `input`, and Timeloop's files mostly list the weights first.
      list.insert(tensor.name == "Inputs" ? list.begin() : list.end(), std::move(tensor));
    }
    if (outputs.size() != 1 || einsum.tensors.empty()) {
      throw Error(spaces.source,
                  "a problem needs one data space with 'read_write: true' and at least one "
                  "without, not {} and {}",
                  outputs.size(), einsum.tensors.size());
    }
    for (int id = 0; id < std::ssize(einsum.tensors); ++id) {
      einsum.expression.push_back({Operation::Kind::kOperand, id});
      if (id > 0) einsum.expression.push_back({Operation::Kind::kMultiply, 2});
    }
    einsum.tensors.push_back(std::move(outputs.front()));
  }

  void check_rest_of_instance() {
    std::vector<Name> unused;
    for (const auto& [key, value] : instance_->entries) {
      if (is_empty(*value) || is_one_of(key->text, {"shape", "version", "name"})) continue;
      if (is_one_of(key->text, {"densities", "commonDensity"})) {
        notes_.push_back(located(
            key->source, formatted("'{}' is not used: without 'sparse_optimizations', Timeloop too "
                                   "costs the problem as dense",
                                   key->text)));
      } else if (!find_dimension(layer_.workload, key->text) &&
                 !coefficients_.contains(key->text)) {
        unused.push_back(key->name("a key"));
      }
    }
    if (unused.empty()) return;
    notes_.push_back(located(unused.front().source,
                             formatted("the shape has no dimension or coefficient for {}, so these "
                                       "values are not used, as in Timeloop",
                                       quoted_list(unused))));
  }

  void check_rest_of_problem() const {
    if (instance_ == &problem_) return;
    std::vector<Name> unused;
    for (const auto& [key, value] : problem_.entries) {
      if (!is_one_of(key->text, {"shape", "instance", "version", "name"})) {
        unused.push_back(key->name("a key"));
      }
    }
    if (unused.empty()) return;
    notes_.push_back(
        located(unused.front().source,
                formatted("these keys beside 'instance' are not used, as in Timeloop: {}",
                          quoted_list(unused))));
  }

  const yaml::Node& problem_;
  const yaml::Node& shape_;
  Scopes& scopes_;
  Notes& notes_;
  const yaml::Node* instance_ = nullptr;
  std::map<std::string, const yaml::Node*> coefficients_;
  Layer layer_;
};

}  // namespace

Layer read_problem(const yaml::Node& problem, const Shapes& shapes, Scopes& scopes, Notes& notes) {
  problem.map("'problem'");
  yaml::Documents documents;
  const yaml::Node* shape = field(problem, "shape");
  if (shape == nullptr) {
    notes.push_back(
        located(problem.source, "there is no 'shape', so it is cnn_layer, as in Timeloop"));
    shape = &named_shape({"cnn_layer", problem.source}, {}, documents);
  } else if (shape->kind == yaml::Node::Kind::kScalar) {
    shape = &named_shape(shape->name("'shape'"), shapes, documents);
  }
  return ProblemReader(problem, *shape, scopes, notes).run();
}

void drop_idle_dimensions(Workload& workload) {
  std::vector<Tensor>& tensors = workload.einsums.front().tensors;
  IdSet used = 0;
  for (const Tensor& tensor : tensors) {
    for (const Term& term : tensor.terms) used |= only(term.dimension);
  }
  std::array<int, kMaxIds> new_ids{};
  std::vector<Dimension> kept;
  for (int id = 0; id < std::ssize(workload.dimensions); ++id) {
    new_ids[id] = static_cast<int>(kept.size());
    if (has(used, id) || workload.dimensions[id].size > 1) kept.push_back(workload.dimensions[id]);
  }
  workload.dimensions = std::move(kept);
  for (Tensor& tensor : tensors) {
    for (Term& term : tensor.terms) term.dimension = new_ids[term.dimension];
  }
}

}  // namespace einloom::timeloop
