#include <nanobind/stl/string.h>

#include "api/emit.hpp"
#include "api/layers.hpp"
#include "bindings/bindings.hpp"
#include "formats/native/writer.hpp"

namespace einloom::bindings {

void bind_kernels(nb::module_& module) {
  module.def("emit", [](const Network& network, const std::string& name, bool fresh) {
    const emit::CudaFile file = emit_cuda(network, {name, fresh}, [](const Progress&) {
      poll_signals();
      return true;
    });
    return nb::make_tuple(file.source, decoded_list(file.notes));
  });
  module.def("fastest_kernels", [](const Network& network, std::size_t count) {
    nb::list designs;
    for (const Layer& layer : fastest_kernels(network, count)) {
      designs.append(native::write_design(resolved_cascade(layer), layer.name));
    }
    return designs;
  });
}

}  // namespace einloom::bindings
