#pragma once

#include <csignal>
#include <cstdio>
#include <memory>

namespace einloom {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// A file without a name, in the folder that TMPDIR names. Throws Error.
File temporary_file();

/// While it lives, the signals that ask a process to end wait, so that none finds a file half
/// written. That holds for this thread, and for good for those that it starts meanwhile.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

 private:
  sigset_t previous_{};
};

}  // namespace einloom
