#pragma once
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "formats/output_format.h"

namespace howdah {

/// Calls `format.write` for each chunk that `next` gives, on up to `threads` threads if the format allows that.
/// `next` is called on this thread. `send` gets the bytes in order, perhaps on another, while the work goes on.
void write_chunks(OutputFormat& format, const std::function<std::optional<Chunk>()>& next, std::size_t threads,
                  const std::function<void(std::string_view)>& send);

}  // namespace howdah
