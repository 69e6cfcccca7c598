#include "server/process.h"

#include <pthread.h>
#include <sys/resource.h>

#include <csignal>
#include <cstddef>
#include <cstdint>

/// jemalloc reads this before main. A query's large buffers go back to the arena that they came from and stay mapped,
/// in huge pages, so that the next query takes no page faults. After ten idle seconds they go back to the system.
extern "C" {
const char* malloc_conf =
    "oversize_threshold:0,narenas:1,thp:always,dirty_decay_ms:10000,muzzy_decay_ms:0,background_thread:true";
/// Null where another allocator is linked, as under the sanitizers.
[[gnu::weak]] int mallctl(const char* name, void* old_value, std::size_t* old_size, void* value, std::size_t size);
}

namespace howdah {
namespace {

/// The parser, binder and planner recurse as deeply as a statement nests. Only the pages in use take memory.
constexpr std::size_t stack_bytes = std::size_t{64} << 20;

sigset_t awaited_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    return signals;
}

}  // namespace

void prepare_process() {
    // jemalloc 5.3 does not apply oversize_threshold to its first arena, which would unmap each large buffer at once.
    if (std::size_t never = SIZE_MAX; mallctl != nullptr) {
        mallctl("arena.0.oversize_threshold", nullptr, nullptr, &never, sizeof(never));
    }

    if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        ::setrlimit(RLIMIT_NOFILE, &files);
    }

    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    ::pthread_attr_setstacksize(&attributes, stack_bytes);
    ::pthread_setattr_default_np(&attributes);
    ::pthread_attr_destroy(&attributes);

    const sigset_t signals = awaited_signals();
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::signal(SIGPIPE, SIG_IGN);  // The log may be a pipe whose reader has gone.
    std::signal(SIGXFSZ, SIG_IGN);  // A write past the limit on a file's size then fails like any other.
}

void wait_for_stop_signal(const std::function<void()>& reload) {
    const sigset_t signals = awaited_signals();
    int received = 0;
    while (::sigwait(&signals, &received) == 0 && received == SIGHUP) {
        reload();
    }
}

}  // namespace howdah
