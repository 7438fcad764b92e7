#pragma once

#include <memory>
#include <optional>

#include "bindings/bindings.hpp"
#include "record/tile.hpp"
#include "record/trace.hpp"

// Tiles and values are plain CPython types, because a nest indexes and multiplies them millions of
// times: going through a binding layer's dispatch would triple the cost.

namespace einloom::bindings {

/// What the nests of one thread share.
struct Recorder {
  std::shared_ptr<record::Lockstep> lockstep = std::make_shared<record::Lockstep>();
  std::unique_ptr<record::Trace> trace;  ///< While a check is running.
  int checks = 0;                        ///< How many have begun.
};

Recorder& recorder();

struct OpenTile {
  std::shared_ptr<record::Tile> tile;
  Recorder* recorder = nullptr;
  /// A list by address, empty while the tensor has no numbers. An output's has None where it lacks
  /// one.
  nb::list numbers;
};

struct TileObject {
  PyObject base;
  OpenTile open;
};

/// An element that was read, or something computed from such.
struct ValueObject {
  PyObject base;
  PyObject* number;  ///< Null without data.
  TileObject* tile;  ///< For an element, where it was read.
  record::Place place;
  int node;    ///< In the trace of the `check`-th check.
  int check;   ///< 0 outside any.
  bool blank;  ///< An output that nothing has been written to.
  bool counted;
  bool withdrawn;  ///< The read only named the element, to allocate it.
};

void add_element_types(nb::module_& module);
nb::object wrap_tile(OpenTile open);
OpenTile& unwrap_tile(nb::handle tile);
ValueObject* as_value(PyObject* object);

/// A function of values and plain numbers, which `compute` evaluates if they all have numbers.
nb::object call_function(const std::string& name, nb::handle compute, const nb::tuple& arguments);

// Between the two files that implement the types.
ValueObject* new_value(PyObject* number);
PyTypeObject* make_value_type();
int node_of(PyObject* operand, Recorder& active);
/// Borrowed; null for a value without data.
PyObject* number_of(PyObject* operand);
bool is_operand(PyObject* object);

/// Runs a slot of a type, turning C++ exceptions into Python's.
template <typename Body, typename Failure>
auto guarded(Failure failure, const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (...) {
    raise_current();
    return failure;
  }
}

}  // namespace einloom::bindings
