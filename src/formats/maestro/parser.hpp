#pragma once

#include "formats/input_file.hpp"
#include "formats/maestro/syntax.hpp"

namespace einloom::maestro {

Document parse_document(const InputFile& file);

/// Whether the file begins as a mapping, model or dataflow file does.
bool starts_like_document(const InputFile& file);

}  // namespace einloom::maestro
