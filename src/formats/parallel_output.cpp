#include "formats/parallel_output.h"

#include <atomic>

#include "core/parallel.h"

namespace howdah {

/// Works in rounds: this thread sends what the last round wrote while the others begin the next, and then joins them.
/// Rounds start small, so that the first rows come soon.
void write_chunks(OutputFormat& format, const std::function<std::optional<Chunk>()>& next, std::size_t threads,
                  const std::function<void(std::string_view)>& send) {
    constexpr std::size_t chunks_per_thread = 8;
    const std::size_t most = format.is_stateless() ? threads * chunks_per_thread : 1;
    std::vector<FormattedRows> written(most);
    std::vector<FormattedRows> unsent(most);
    const auto send_all = [&] {
        for (FormattedRows& rows : unsent) {
            if (!rows.bytes.empty()) {
                send(rows.bytes);
            }
            rows.clear();
        }
    };
    bool has_ended = false;
    for (std::size_t size = 1; !has_ended; size = std::min(2 * size, most)) {
        std::vector<Chunk> round;
        while (!has_ended && round.size() < size) {
            std::optional<Chunk> chunk = next();
            has_ended = !chunk;
            if (chunk) {
                round.push_back(*std::move(chunk));
            }
        }
        std::atomic<std::size_t> taken = 0;
        run_lanes(std::clamp<std::size_t>(round.size(), 1, threads), [&](std::size_t lane) {
            if (lane == 0) {
                send_all();
            }
            for (std::size_t index = taken++; index < round.size(); index = taken++) {
                format.write(round[index], written[index]);
            }
        });
        std::swap(written, unsent);
    }
    send_all();
}

}  // namespace howdah
