#include "formats/segment_reader.h"

#include <map>
#include <mutex>

#include "core/parallel.h"

namespace howdah {

SegmentReader::SegmentReader(const InputFormat& format, ByteSource stream)
    : stream_(format.recode(std::move(stream))), splitter_(format.make_splitter()) {}

std::optional<Segment> SegmentReader::next() {
    while (true) {
        if (std::optional<Segment> segment = splitter_->next(); segment || has_ended_) {
            return segment;
        }
        if (const std::optional<std::string_view> bytes = stream_()) {
            splitter_->append(*bytes);
        } else {
            has_ended_ = true;
            splitter_->finish();
        }
    }
}

void SegmentReader::for_each(std::size_t threads, const std::function<std::function<void()>(const Segment&)>& work) {
    std::mutex mutex;
    std::size_t taken = 0;
    std::size_t finished = 0;
    bool has_failed = false;
    std::map<std::size_t, std::function<void()>> waiting;
    run_lanes(threads, [&](std::size_t /*lane*/) {
        std::unique_lock lock(mutex);
        while (!has_failed) {
            const std::size_t number = taken++;
            std::function<void()> conclude;
            try {
                const std::optional<Segment> segment = next();
                if (!segment) {
                    return;
                }
                lock.unlock();
                conclude = work(*segment);
                lock.lock();
            } catch (...) {
                if (!lock.owns_lock()) {
                    lock.lock();
                }
                has_failed = true;
                conclude = [failure = std::current_exception()] { std::rethrow_exception(failure); };
            }
            waiting.emplace(number, std::move(conclude));
            for (; waiting.contains(finished); ++finished) {
                waiting.extract(finished).mapped()();
            }
        }
    });
}

}  // namespace howdah
