#include "bindings/bindings.hpp"
#include "record/fault.hpp"

namespace einloom::bindings {
namespace {

void raise(const char* type, const std::exception& error) {
  const nb::object message = decoded(error.what());
  PyErr_SetObject(nb::module_::import_("einloom.errors").attr(type).ptr(), message.ptr());
}

const char* type_of(record::Fault::Kind kind) {
  using Kind = record::Fault::Kind;
  if (kind == Kind::kOutside) return "TileIndexError";
  if (kind == Kind::kClosed) return "ClosedTileError";
  return kind == Kind::kCapacity ? "CapacityError" : "NestError";
}

}  // namespace

nb::object decoded(std::string_view text) {
  return nb::steal(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

nb::list decoded_list(std::span<const std::string> texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(decoded(text));
  return list;
}

void raise_current() {
  try {
    throw;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const record::Fault& fault) {
    raise(type_of(fault.kind()), fault);
  } catch (const Error& error) {
    raise("InputError", error);
  } catch (const nb::builtin_exception& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

void poll_signals() {
  const nb::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace einloom::bindings

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace einloom::bindings;
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const einloom::Error&) {
      raise_current();
    }
  });
  module.attr("__version__") = EINLOOM_VERSION;
  bind_designs(module);
  bind_reports(module);
  bind_timelines(module);
  bind_search(module);
  bind_kernels(module);
  bind_sweeps(module);
  bind_batches(module);
  bind_recording(module);
}
