#include "storage/part/column_reader.h"

#include "core/physical.h"
#include "storage/part/range_filter.h"

namespace howdah {

/// For readers that have no encoded values to work on.
void ColumnReader::keep_in_range(std::size_t begin, std::size_t count, IntegerRange range, bool inside,
                                 std::uint8_t* keep) {
    const Vector values = read(begin, count).flatten();
    const Physical physical = values.type().physical();
    visit_integer(physical, [&]<typename Integer>() {
        using T = std::make_unsigned_t<Integer>;
        if (const auto test = test_within<T>(*range_of(physical), range, inside, count, keep)) {
            test->apply(values.values<T>(), count, keep);
        }
    });
    if (values.nulls() != nullptr) {
        EncodedTest<std::uint8_t>().apply(values.nulls(), count, keep);
    }
}

}  // namespace howdah
