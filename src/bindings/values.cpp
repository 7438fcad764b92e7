#include <array>
#include <vector>

#include "bindings/elements.hpp"
#include "record/fault.hpp"

namespace einloom::bindings {
namespace {

using Kind = Operation::Kind;
using record::Fault;

PyTypeObject* value_type = nullptr;

void free_value(PyObject* object) {
  auto* value = reinterpret_cast<ValueObject*>(object);
  Py_XDECREF(value->number);
  Py_XDECREF(reinterpret_cast<PyObject*>(value->tile));
  PyObject_Free(object);
  Py_DECREF(value_type);
}

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

bool is_traced(PyObject* operand) {
  const ValueObject* value = as_value(operand);
  return value != nullptr && value->check != 0;
}

/// Whether one is an output with no value yet, and the other is another element.
bool mixes_blank(PyObject* a, PyObject* b) {
  return as_value(a) != nullptr && as_value(b) != nullptr &&
         as_value(a)->blank != as_value(b)->blank;
}

/// A new value, which `record(recorder)` adds to the trace if that is wanted.
template <typename Record>
PyObject* derive(nb::object number, bool traced, const Record& record) {
  ValueObject* value = new_value(number.release().ptr());
  nb::object owner = nb::steal(&value->base);
  if (traced && recorder().trace) {
    value->node = record(recorder());
    value->check = recorder().checks;
  }
  return owner.release().ptr();
}

template <Kind kKind, PyObject* (*kCompute)(PyObject*, PyObject*)>
PyObject* binary(PyObject* a, PyObject* b) {
  if (!is_operand(a) || !is_operand(b)) Py_RETURN_NOTIMPLEMENTED;
  return guarded(nullptr, [&] {
    PyObject* left = number_of(a);
    PyObject* right = number_of(b);
    if (kKind == Kind::kMultiply && left != nullptr && right != nullptr && mixes_blank(a, b)) {
      throw Fault(
          Fault::Kind::kMisuse,
          "an output is multiplied before it has a value; it starts empty at each allocation");
    }
    return derive(
        left != nullptr && right != nullptr ? checked(kCompute(left, right)) : nb::object(),
        is_traced(a) || is_traced(b), [&](Recorder& active) {
          const int first = node_of(a, active);
          return active.trace->apply(kKind, first, node_of(b, active));
        });
  });
}

PyObject* negate(PyObject* a) {
  return guarded(nullptr, [&] {
    PyObject* number = number_of(a);
    return derive(number != nullptr ? checked(PyNumber_Negative(number)) : nb::object(),
                  is_traced(a), [&](Recorder& active) {
                    return active.trace->apply(Kind::kNegate, node_of(a, active), -1);
                  });
  });
}

PyObject* call_builtin(const char* name, const nb::tuple& arguments) {
  return call_function(name, nb::module_::import_("builtins").attr(name), arguments)
      .release()
      .ptr();
}

PyObject* absolute(PyObject* a) {
  return guarded(nullptr, [&] { return call_builtin("abs", nb::make_tuple(nb::handle(a))); });
}

PyObject* power(PyObject* a, PyObject* b, PyObject* modulus) {
  if (!is_operand(a) || !is_operand(b) || modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
  return guarded(nullptr,
                 [&] { return call_builtin("pow", nb::make_tuple(nb::handle(a), nb::handle(b))); });
}

PyObject* require_number(PyObject* operand) {
  if (PyObject* number = number_of(operand)) return number;
  throw Fault(Fault::Kind::kMisuse,
              "this needs the element's value, but its tensors have no data; give them some, or "
              "use einloom's maximum, minimum or function");
}

template <PyObject* (*kConvert)(PyObject*)>
PyObject* convert(PyObject* a) {
  return guarded(nullptr, [&] { return kConvert(require_number(a)); });
}

int truth(PyObject* a) {
  return guarded(-1, [&] { return PyObject_IsTrue(require_number(a)); });
}

PyObject* compare(PyObject* a, PyObject* b, int relation) {
  if (!is_operand(b)) Py_RETURN_NOTIMPLEMENTED;
  return guarded(nullptr, [&] {
    const ValueObject* other = as_value(b);
    if (other != nullptr && (other->blank || as_value(a)->blank)) {
      throw Fault(Fault::Kind::kMisuse,
                  "an output is compared before it has a value; use einloom's maximum or minimum");
    }
    return PyObject_RichCompare(require_number(a), require_number(b), relation);
  });
}

PyObject* value_text(PyObject* a) {
  PyObject* number = number_of(a);
  return number != nullptr ? PyUnicode_FromFormat("Value(%S)", number)
                           : PyUnicode_FromString("Value()");
}

template <typename Function>
PyType_Slot slot(int id, Function* function) {
  return {id, reinterpret_cast<void*>(function)};
}

}  // namespace

ValueObject* as_value(PyObject* object) {
  return Py_IS_TYPE(object, value_type) ? reinterpret_cast<ValueObject*>(object) : nullptr;
}

bool is_operand(PyObject* object) {
  return as_value(object) != nullptr ||
         (PyNumber_Check(object) != 0 && PySequence_Check(object) == 0);
}

PyObject* number_of(PyObject* operand) {
  const ValueObject* value = as_value(operand);
  return value != nullptr ? value->number : operand;
}

int node_of(PyObject* operand, Recorder& active) {
  const ValueObject* value = as_value(operand);
  if (value == nullptr)
    return active.trace->constant(nb::cast<double>(checked(PyNumber_Float(operand))));
  if (value->check == active.checks) return value->node;
  throw Fault(Fault::Kind::kMisuse, "this value was read before the check began");
}

ValueObject* new_value(PyObject* number) {
  ValueObject* value = PyObject_New(ValueObject, value_type);
  if (value == nullptr) throw nb::python_error();
  value->number = number;
  value->tile = nullptr;
  value->check = 0;
  value->blank = value->counted = value->withdrawn = false;
  return value;
}

nb::object call_function(const std::string& name, nb::handle compute, const nb::tuple& arguments) {
  // An output with no value yet is whatever leaves a maximum or a minimum unchanged.
  const bool skips_blanks = name == "max" || name == "min";
  nb::list numbers;
  bool known = true;
  bool traced = false;
  for (const nb::handle argument : arguments) {
    if (!is_operand(argument.ptr())) throw nb::type_error("a function takes elements and numbers");
    traced = traced || is_traced(argument.ptr());
    const ValueObject* value = as_value(argument.ptr());
    if (skips_blanks && value != nullptr && value->blank) continue;
    PyObject* number = number_of(argument.ptr());
    known = known && number != nullptr;
    if (known) numbers.append(nb::handle(number));
  }
  nb::object number;
  if (known && PyList_GET_SIZE(numbers.ptr()) > 0)
    number = skips_blanks ? compute(numbers) : compute(*numbers);
  return nb::steal(derive(number, traced, [&](Recorder& active) {
    std::vector<int> nodes;
    for (const nb::handle argument : arguments) nodes.push_back(node_of(argument.ptr(), active));
    return active.trace->call(name, nodes);
  }));
}

PyTypeObject* make_value_type() {
  std::array slots{
      slot(Py_tp_dealloc, free_value),
      slot(Py_tp_repr, value_text),
      slot(Py_tp_richcompare, compare),
      slot(Py_nb_add, binary<Kind::kAdd, PyNumber_Add>),
      slot(Py_nb_subtract, binary<Kind::kSubtract, PyNumber_Subtract>),
      slot(Py_nb_multiply, binary<Kind::kMultiply, PyNumber_Multiply>),
      slot(Py_nb_true_divide, binary<Kind::kDivide, PyNumber_TrueDivide>),
      slot(Py_nb_negative, negate),
      slot(Py_nb_absolute, absolute),
      slot(Py_nb_power, power),
      slot(Py_nb_bool, truth),
      slot(Py_nb_float, convert<PyNumber_Float>),
      slot(Py_nb_int, convert<PyNumber_Long>),
      PyType_Slot{Py_tp_doc,
                  const_cast<char*>("An element that was read, or something computed from such.")},
      PyType_Slot{}};
  PyType_Spec spec{"einloom.Value", sizeof(ValueObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
  value_type = reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&spec)).release().ptr());
  // So that a NumPy scalar on the left leaves the arithmetic to us.
  nb::handle(reinterpret_cast<PyObject*>(value_type)).attr("__array_ufunc__") = nb::none();
  return value_type;
}

}  // namespace einloom::bindings
