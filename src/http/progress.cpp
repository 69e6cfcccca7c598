#include "http/progress.h"

#include <condition_variable>

#include "core/socket.h"
#include "exec/session.h"

namespace howdah::http {

std::string progress_of(const QueryRun& run) {
    const std::chrono::nanoseconds elapsed = QueryRun::Clock::now() - run.started;
    return fmt::format(
        R"({{"read_rows":"{}","written_rows":"{}","total_rows_to_read":"{}","result_rows":"{}","elapsed_ns":"{}"}})",
        run.rows_scanned.load(), run.written_rows.load(), run.rows_to_scan.load(), run.result_rows.load(),
        elapsed.count());
}

ProgressHeaders::ProgressHeaders(Exchange& exchange, const Session& session, std::chrono::milliseconds interval)
    : sender_([&exchange, &session, interval](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any stopping;
          try {
              while (!stopping.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
                  if (const QueryRunPtr run = session.running_query()) {
                      exchange.try_send_header("X-ClickHouse-Progress", progress_of(*run));
                  }
              }
          } catch (const Disconnected&) {
              return;  // The statement's own thread will find out too.
          }
      }) {}

}  // namespace howdah::http
