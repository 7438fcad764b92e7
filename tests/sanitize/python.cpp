// Python with the sanitizers' runtime in it, which a module that is built with them needs.
#include <Python.h>

/// Python does not free all that it has when it exits.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "detect_leaks=0";
}

int main(int argc, char** argv) { return Py_BytesMain(argc, argv); }
