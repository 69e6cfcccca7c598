#include "formats/parallel_output.h"

#include <atomic>
#include <future>
#include <numeric>

#include "core/parallel.h"

namespace howdah {
namespace {

std::vector<Chunk> take_chunks(const std::function<std::optional<Chunk>()>& next, std::size_t most) {
    std::vector<Chunk> chunks;
    while (chunks.size() < most) {
        std::optional<Chunk> chunk = next();
        if (!chunk) {
            break;
        }
        chunks.push_back(*std::move(chunk));
    }
    return chunks;
}

/// The texts of a slice stay in the processor's cache.
void write_in_slices(OutputFormat& format, const Chunk& chunk, FormattedRows& out) {
    const std::size_t most_rows = format.is_stateless() ? 1024 : chunk.rows;
    for (std::size_t first = 0; first < chunk.rows; first += most_rows) {
        format.write(chunk.slice(first, std::min(most_rows, chunk.rows - first)), out);
    }
}

/// Sends one round's bytes at a time. Many get a thread of their own, since a file takes them from only one, and that
/// is the slowest step.
class Sender {
public:
    explicit Sender(const std::function<void(std::string_view)>& send) : send_(send) {}

    /// Leaves as many empty buffers in `written`.
    void start(std::vector<FormattedRows>& written, bool may_overlap) {
        constexpr std::size_t many_bytes = 512 << 10;
        const auto add_size = [](std::size_t sum, const FormattedRows& rows) { return sum + rows.bytes.size(); };
        const std::size_t bytes = std::accumulate(written.begin(), written.end(), std::size_t{0}, add_size);
        if (bytes == 0) {
            return;
        }
        finish();
        unsent_.resize(written.size());
        std::swap(written, unsent_);
        if (may_overlap && bytes >= many_bytes) {
            sending_ = std::async(std::launch::async, [this] { send_all(); });
        } else {
            send_all();
        }
    }

    /// Throws what `send` threw.
    void finish() {
        if (sending_.valid()) {
            sending_.get();
        }
    }

private:
    void send_all() {
        for (FormattedRows& rows : unsent_) {
            if (!rows.bytes.empty()) {
                send_(rows.bytes);
            }
            rows.clear();
        }
    }

    const std::function<void(std::string_view)>& send_;
    std::vector<FormattedRows> unsent_;
    std::future<void> sending_;  // Last, so that its destructor waits before the bytes go.
};

}  // namespace

/// Works in rounds, which start small, so that the first rows come soon.
void write_chunks(OutputFormat& format, const std::function<std::optional<Chunk>()>& next, std::size_t threads,
                  const std::function<void(std::string_view)>& send) {
    constexpr std::size_t chunks_per_thread = 8;
    const std::size_t most = format.is_stateless() ? threads * chunks_per_thread : 1;
    std::vector<FormattedRows> written(most);
    Sender sender(send);
    std::size_t size = 1;
    for (std::vector<Chunk> round = take_chunks(next, size); !round.empty();) {
        const bool has_more = round.size() == size;
        // In a long run, this thread takes the next round while the others write this one, and then joins them.
        const bool takes_ahead = has_more && size == most && threads > 1 && format.is_stateless();
        size = std::min(2 * size, most);
        std::vector<Chunk> following;
        std::atomic<std::size_t> taken = 0;
        run_lanes(std::min(round.size(), threads), [&](std::size_t lane) {
            if (lane == 0 && takes_ahead) {
                following = take_chunks(next, size);
            }
            for (std::size_t index = taken++; index < round.size(); index = taken++) {
                write_in_slices(format, round[index], written[index]);
            }
        });
        sender.start(written, threads > 1 && has_more);
        round = has_more && !takes_ahead ? take_chunks(next, size) : std::move(following);
    }
    sender.finish();
}

}  // namespace howdah
