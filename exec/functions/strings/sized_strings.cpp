#include "exec/functions/strings/sized_strings.h"

namespace howdah {

void allocate_string_bytes(Vector& strings) {
    const std::span views(strings.mutable_values<std::string_view>(), strings.size());
    std::size_t total = 0;
    std::size_t longest = 0;
    for (const std::string_view view : views) {
        total += view.size();
        longest = std::max(longest, view.size());
    }
    if (longest > StringWriter::max_string_bytes) {
        throw Error(SqlState::program_limit_exceeded, "a string would be longer than the limit of {} bytes",
                    StringWriter::max_string_bytes);
    }
    const Buffer bytes(total);
    const char* next = bytes.as<const char>();
    for (std::string_view& view : views) {
        view = {std::exchange(next, next + view.size()), view.size()};
    }
    strings.keep_alive(bytes.owner());
}

Vector join_columns(std::span<const Rows<std::string_view>> columns, std::size_t rows) {
    const auto size_of = [=](std::size_t row) {
        std::size_t size = 0;
        for (const auto& column : columns) {
            size += column[row].size();
        }
        return size;
    };
    return sized_strings(rows, size_of, [=](std::size_t row, char* out) {
        for (const auto& column : columns) {
            out = copy_in_blocks(column[row], out);
        }
    });
}

BoundFunction keeping_fixed_length(const CallSite& call, BoundFunction function) {
    if (call.type(0).id() == TypeId::fixed_string) {
        function.result = call.type(0);
    }
    return function;
}

BoundFunction string_kernel(const CallSite& call, Vector (*compute)(const Vector&)) {
    return {
        .result = TypeId::string, .parameters = row_parameters<std::string_view>(call), .kernel = on_first(compute)};
}

BindFunction same_size_kernel(Vector (*compute)(const Vector&)) {
    return [=](const CallSite& call) { return keeping_fixed_length(call, string_kernel(call, compute)); };
}

}  // namespace howdah
