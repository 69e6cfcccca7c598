#include "core/vector_builder.h"

#include <algorithm>
#include <limits>

#include "core/physical.h"

namespace howdah {

VectorBuilder::VectorBuilder(Type type) : type_(std::move(type)) {
    if (type_.physical() == Physical::array) {
        children_.emplace_back(type_.element());
    }
    for (const Type& field : type_.fields()) {
        children_.emplace_back(field);
    }
}

std::byte* VectorBuilder::next_slot(std::size_t width) {
    if ((size_ + 1) * width > values_.size()) [[unlikely]] {
        CountedVector<std::byte> larger(std::max(width, 2 * values_.size()));
        std::ranges::copy(values_, larger.begin());
        values_ = std::move(larger);
    }
    return values_.data() + size_++ * width;
}

void VectorBuilder::append_string(std::string_view text) {
    if (!strings_) {
        strings_ = std::make_shared<Arena>();
    }
    append_number(strings_->store(text));
}

void VectorBuilder::append_null() {
    HOWDAH_ASSERT(type_.is_nullable());
    append_zero();
    nulls_.resize(size_, 0);
    nulls_.back() = 1;
}

void VectorBuilder::append_default() {
    if (type_.is_nullable()) {
        append_null();
    } else {
        append_zero();
    }
}

void VectorBuilder::append_zero() {
    if (type_.is_enum()) {
        append_value(Value::integer(type_.enum_entries().front().number));
    } else if (type_.physical() == Physical::string) {
        append_string(std::string(type_.fixed_length(), '\0'));
    } else if (type_.is_nested()) {
        if (type_.id() == TypeId::tuple) {
            std::ranges::for_each(children_, &VectorBuilder::append_default);
        }
        close_nested();
    } else {
        visit_number(type_.physical(), [&]<typename T>() { append_number(T{}); });
    }
}

void VectorBuilder::append_value(const Value& value) {
    if (value.is_null()) {
        append_default();
    } else if (type_.physical() == Physical::string) {
        if (value.as_string().size() < type_.fixed_length()) {
            append_string(value.as_string() + std::string(type_.fixed_length() - value.as_string().size(), '\0'));
        } else {
            append_string(value.as_string());
        }
    } else if (type_.is_nested()) {
        const Value::List& list = value.as_list();
        const bool is_tuple = type_.id() == TypeId::tuple;
        HOWDAH_ASSERT(!is_tuple || list.size() == children_.size());
        for (std::size_t i = 0; i < list.size(); ++i) {
            children_[is_tuple ? i : 0].append_value(list[i]);
        }
        close_nested();
    } else {
        visit_number(type_.physical(), [&]<typename T>() {
            append_number(value.is_real() ? static_cast<T>(value.as_real()) : static_cast<T>(value.as_integer()));
        });
    }
}

void VectorBuilder::append_row(const Vector& source, std::size_t row) {
    if (source.is_null(row)) {
        append_default();
        return;
    }
    const std::size_t stored = source.is_constant() ? 0 : row;
    switch (const Physical physical = type_.physical()) {
        case Physical::string: append_string(source.string_at(row)); break;
        case Physical::array: {
            const Slice slice = source.values<Slice>()[stored];
            for (std::size_t i = 0; i < slice.size; ++i) {
                children_[0].append_row(source.elements(), slice.begin + i);
            }
            close_nested();
            break;
        }
        case Physical::tuple:
            for (std::size_t i = 0; i < children_.size(); ++i) {
                children_[i].append_row(source.fields()[i], stored);
            }
            close_nested();
            break;
        default: visit_number(physical, [&]<typename T>() { append_number(source.values<T>()[stored]); });
    }
}

void VectorBuilder::close_nested() {
    if (type_.id() == TypeId::tuple) {
        ++size_;
        return;
    }
    if (children_[0].size() > std::numeric_limits<std::uint32_t>::max()) {
        throw Error(SqlState::program_limit_exceeded, "the arrays of one batch of rows have more than 2^32 elements");
    }
    const Slice previous = size_ == 0 ? Slice{} : reinterpret_cast<const Slice*>(values_.data())[size_ - 1];
    const std::uint32_t begin = previous.begin + previous.size;
    append_number(Slice{begin, static_cast<std::uint32_t>(children_[0].size() - begin)});
}

Vector VectorBuilder::finish() {
    const std::size_t size = std::exchange(size_, 0);
    Buffer values = values_.empty() ? Buffer(0) : Buffer::adopt(std::exchange(values_, {}));
    Vector result;
    if (type_.physical() == Physical::array) {
        result = Vector::from_slices(type_, size, std::move(values), children_[0].finish());
    } else if (type_.physical() == Physical::tuple) {
        std::vector<Vector> fields;
        std::ranges::transform(children_, std::back_inserter(fields), &VectorBuilder::finish);
        result = Vector::from_fields(type_, size, std::move(fields));
    } else {
        result = Vector::from_buffer(type_, size, std::move(values));
        result.keep_alive(std::exchange(strings_, nullptr));
    }
    if (nulls_.empty()) {
        return result;
    }
    nulls_.resize(size, 0);
    return result.with_nulls(Buffer::adopt(std::exchange(nulls_, {})));
}

}  // namespace howdah
