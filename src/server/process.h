// What a server asks of the operating system and the allocator.
#pragma once

namespace howdah {

/// Raises the limit on open files, gives new threads large stacks, and holds back SIGINT and SIGTERM for
/// `wait_for_stop_signal`. Requires: the process has no other thread yet.
void prepare_process();

void wait_for_stop_signal();

}  // namespace howdah
