#include "tools/cli/signals.h"

#include <atomic>
#include <csignal>

namespace opshift::cli {
namespace {

constexpr int kStopSignals[] = {SIGINT, SIGTERM, SIGHUP};

std::atomic<int> pending_signal = 0;

void Note(int signal) { pending_signal = signal; }

// A signal that the parent chose to ignore, as nohup does, stays ignored.
void SetUnlessIgnored(int signal, void (*handler)(int)) {
  struct sigaction action = {};
  sigaction(signal, nullptr, &action);
  if (action.sa_handler == SIG_IGN) return;
  action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void DeferSignals() {
  for (const int signal : kStopSignals) SetUnlessIgnored(signal, Note);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

bool SignalIsPending() { return pending_signal != 0; }

void DeliverSignals() {
  for (const int signal : kStopSignals) SetUnlessIgnored(signal, SIG_DFL);
  std::signal(SIGPIPE, SIG_DFL);
  if (SignalIsPending()) std::raise(pending_signal);
}

}  // namespace opshift::cli
