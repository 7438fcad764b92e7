#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <span>
#include <string>

#include "formats/native/yaml.hpp"

namespace einloom::bindings {

namespace nb = nanobind;

/// For a function that runs without the interpreter's lock.
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

void bind_designs(nb::module_& module);
void bind_reports(nb::module_& module);
void bind_timelines(nb::module_& module);
void bind_search(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_sweeps(nb::module_& module);
void bind_batches(nb::module_& module);
void bind_recording(nb::module_& module);

/// A name read from a file may not be UTF-8.
nb::object decoded(std::string_view text);
nb::list decoded_list(std::span<const std::string> texts);

/// Sets the Python exception that matches the C++ one being handled.
void raise_current();

/// Throws if Ctrl-C was pressed. The caller need not hold the interpreter's lock.
void poll_signals();

/// Dicts, lists and scalars as a YAML tree. A node's place is its path from `root`.
std::shared_ptr<const yaml::Node> to_tree(nb::handle value, const std::string& root);

}  // namespace einloom::bindings
