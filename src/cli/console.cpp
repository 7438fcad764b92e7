#include "cli/console.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "formats/text.hpp"

namespace einloom::cli {

void prepare_console() {
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  // Otherwise the next file to be opened would take a closed stream's place, and get its text.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error({}, "cannot write the result: {}", std::strerror(errno));
  }
}

void tell(std::string_view kind, std::string_view message) {
  std::fputs(formatted("{}: {}\n", kind, printable(message)).c_str(), stderr);
}

ExitStatus tell_outcome(std::span<const std::string> notes, std::span<const LayerResult> layers) {
  for (const std::string& note : notes) tell("note", note);
  ExitStatus status = kSuccess;
  for (const LayerResult& layer : layers) {
    if (!layer.error) continue;
    tell("error", formatted("layer '{}': {}", layer.name, layer.error->what()));
    status = kLayerFailed;
  }
  return status;
}

}  // namespace einloom::cli
