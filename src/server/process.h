// What a server asks of the operating system and the allocator.
#pragma once
#include <functional>

namespace howdah {

/// Raises the limit on open files, gives new threads large stacks, and holds back SIGINT, SIGTERM and SIGHUP for
/// `wait_for_stop_signal`. Requires: the process has no other thread yet.
void prepare_process();

/// Meanwhile calls `reload` at each SIGHUP.
void wait_for_stop_signal(const std::function<void()>& reload);

}  // namespace howdah
