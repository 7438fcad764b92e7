#include <api/evaluate.hpp>
#include <api/load.hpp>
#include <iostream>

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> files(argv + 1, argv + argc);
    const einloom::Result result = einloom::evaluate(einloom::load(files));
    std::cout << result.total.cycles << " cycles\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
