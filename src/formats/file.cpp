#include "formats/file.hpp"

#include <unistd.h>

#include <cstdlib>

#include "ir/error.hpp"

namespace einloom {

File temporary_file() {
  const char* named = std::getenv("TMPDIR");
  const char* folder = named != nullptr && *named != 0 ? named : P_tmpdir;
  std::string path = formatted("{}/einloom-XXXXXX", folder);
  const HeldSignals held;
  File file(fdopen(mkstemp(path.data()), "w+b"));
  if (!file || unlink(path.c_str()) != 0) {
    throw Error({}, "cannot make a temporary file in {}; set TMPDIR to a folder that takes one",
                folder);
  }
  return file;
}

HeldSignals::HeldSignals() {
  sigset_t held{};
  sigemptyset(&held);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ}) sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, &previous_);
}

HeldSignals::~HeldSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

}  // namespace einloom
