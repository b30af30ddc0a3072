// Lets a conversion clean up before a signal ends the process.
#pragma once

namespace opshift::cli {

// From here on Ctrl-C, SIGTERM and SIGHUP only set a flag, and a file-size limit or a closed pipe only fails
// the write.
void DeferSignals();

bool SignalIsPending();

// Undoes DeferSignals, and dies of the pending signal if there is one, so that the shell sees the usual status.
void DeliverSignals();

}  // namespace opshift::cli
