#include "api/python_child.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "formats/file.hpp"
#include "ir/error.hpp"

extern char** environ;  // NOLINT: POSIX has no header declare it.

namespace einloom {
namespace {

constexpr int kBadInput = 2;
constexpr int kNoPackage = 127;

// With -c, Python would look for modules in the current folder first.
constexpr const char* kScript = R"(
import sys
sys.path[:] = filter(None, sys.path)
import importlib, signal
signal.signal(signal.SIGINT, signal.SIG_DFL)
try:
    from einloom.errors import InputError
    main = importlib.import_module(sys.argv[1]).main
except ImportError:
    sys.exit(127)
try:
    status, text = 0, main(*sys.argv[2:]) or ""
except InputError as error:
    status, text = 2, str(error)
sys.stdout.buffer.write(text.encode(errors="replace"))
sys.exit(status)
)";

struct Outcome {
  int status = 0;  ///< As a shell reports it.
  std::string output;
};

/// A nameless file. Unlike a pipe, it needs no reader while we write.
File file_holding(std::string_view text) {
  File file = temporary_file();
  if (std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    throw Error({}, "cannot write a temporary file for Python: {}", std::strerror(errno));
  }
  return file;
}

std::string read_all(int descriptor) {
  std::string text;
  std::array<char, 16384> block{};
  for (ssize_t size = 0; (size = read(descriptor, block.data(), block.size())) != 0;) {
    if (size > 0) text.append(block.data(), size);
    if (size < 0 && errno != EINTR) break;
  }
  return text;
}

Outcome run(const std::string& python, const PythonCall& call) {
  std::vector<std::string> command{python, "-c", kScript, call.module};
  command.insert(command.end(), call.arguments.begin(), call.arguments.end());
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  const File input = call.input ? file_holding(*call.input) : nullptr;
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw Error({}, "cannot start Python: {}", std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addclose(&actions, ends[0]);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addclose(&actions, ends[1]);
  if (input) posix_spawn_file_actions_adddup2(&actions, fileno(input.get()), STDIN_FILENO);
  pid_t child = 0;
  const bool started =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  Outcome outcome{.status = kNoPackage, .output = read_all(ends[0])};
  close(ends[0]);
  if (!started) return outcome;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return outcome;
}

/// The one beside this program, as in a virtual environment, then the one on PATH.
std::vector<std::string> pythons() {
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) return {"python3"};
  return {(self.parent_path() / "python3").string(), "python3"};
}

}  // namespace

std::string python_output(const PythonCall& call) {
  for (const std::string& python : pythons()) {
    Outcome outcome = run(python, call);
    if (outcome.status == 0) return std::move(outcome.output);
    if (outcome.status == kBadInput) throw Error({}, "{}", outcome.output);
    if (outcome.status == kNoPackage) continue;
    throw std::logic_error(formatted("{} ended with status {}", call.module, outcome.status));
  }
  throw Error({},
              "{} by einloom's Python package, and no python3 beside this program or on PATH has "
              "it; run 'pip install .' in einloom's source folder",
              call.purpose);
}

}  // namespace einloom
