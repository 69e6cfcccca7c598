// Making vectors and looking at them. vector_copy.cpp has what moves rows.
#include "core/vector.h"

#include <algorithm>
#include <array>

#include "core/memory_limit.h"
#include "core/physical.h"
#include "core/vector_builder.h"

namespace howdah {
namespace {

/// Several owners as one. Lists hold lists to any depth, so they are destroyed by a loop and not by recursion.
struct OwnerList {
    std::vector<Owner> owners;

    ~OwnerList() {
        thread_local std::vector<Owner>* outermost = nullptr;
        if (outermost != nullptr) {
            const UnrefusedMemory in_a_destructor;
            std::ranges::move(owners, std::back_inserter(*outermost));
            return;
        }
        outermost = &owners;
        while (!owners.empty()) {
            const Owner last = std::move(owners.back());
            owners.pop_back();
        }
        outermost = nullptr;
    }
};

bool same_owner(const Owner& left, const Owner& right) {
    return !left.owner_before(right) && !right.owner_before(left);
}

std::size_t array_bytes(const Vector& arrays) {
    const Vector& elements = arrays.elements();
    const Physical physical = elements.type().physical();
    std::size_t bytes = arrays.size() * sizeof(Slice);
    for (const Slice slice : std::span(arrays.values<Slice>(), arrays.size())) {
        bytes += physical < Physical::string ? slice.size * width_of(physical)
                                             : elements.slice(slice.begin, slice.size).byte_size();
    }
    return bytes;
}

/// Requires: flat, or a dictionary vector.
std::size_t string_bytes(const Vector& strings) {
    std::size_t bytes = 0;
    if (strings.is_flat()) {
        for (const std::string_view text : std::span(strings.values<std::string_view>(), strings.size())) {
            bytes += text.size();
        }
        return bytes;
    }
    const auto* entries = strings.dictionary()->values.values<std::string_view>();
    for (const std::uint32_t code : Selection(strings.codes(), strings.size())) {
        bytes += entries[code].size();
    }
    return bytes;
}

}  // namespace

Vector Vector::allocate(Type type, std::size_t size) {
    Buffer values(size * width_of(type.physical()));
    return from_buffer(std::move(type), size, std::move(values));
}

Vector Vector::from_buffer(Type type, std::size_t size, Buffer values) {
    Vector vector;
    vector.type_ = std::move(type);
    vector.size_ = size;
    vector.values_ = std::move(values);
    return vector;
}

Vector Vector::from_codes(Type type, std::size_t size, Buffer codes, std::shared_ptr<const Dictionary> dictionary) {
    Vector vector = from_buffer(std::move(type), size, std::move(codes));
    vector.layout_ = Layout::dictionary;
    vector.dictionary_ = std::move(dictionary);
    return vector;
}

Vector Vector::from_slices(Type type, std::size_t size, Buffer slices, const Vector& elements) {
    Vector vector = from_buffer(std::move(type), size, std::move(slices));
    vector.children_ = std::make_shared<std::vector<Vector>>(1, elements.flatten());
    return vector;
}

Vector Vector::from_fields(Type type, std::size_t size, std::vector<Vector> fields) {
    for (Vector& field : fields) {
        if (!field.is_flat()) {
            field = field.flatten();
        }
    }
    Vector vector = from_buffer(std::move(type), size, {});
    vector.children_ = std::make_shared<std::vector<Vector>>(std::move(fields));
    return vector;
}

Vector Vector::from_values(const Type& type, std::span<const Value> values) {
    VectorBuilder builder(type);
    for (const Value& value : values) {
        builder.append_value(value);
    }
    return builder.finish();
}

Vector Vector::from_strings(Type type, std::span<const std::string_view> strings) {
    std::size_t bytes = strings.size_bytes();
    for (const std::string_view text : strings) {
        bytes += text.size();
    }
    // One buffer holds the views, and then the bytes that they point to.
    Vector vector = from_buffer(std::move(type), strings.size(), Buffer(bytes));
    vector.string_bytes_ = vector.values_.owner();
    char* next = vector.mutable_values<char>() + strings.size_bytes();
    std::ranges::transform(strings, vector.mutable_values<std::string_view>(), [&](std::string_view text) {
        return std::string_view(std::exchange(next, std::ranges::copy(text, next).out), text.size());
    });
    return vector;
}

/// Every statement makes a few, so the plain kinds go without a builder.
static Vector one_value(const Type& type, const Value& value) {
    if (type.id() == TypeId::string && !value.is_null()) {
        return Vector::from_strings(type, std::array<std::string_view, 1>{value.as_string()});
    }
    if (!value.is_integer() || type.physical() >= Physical::string) {
        return Vector::from_values(type, {&value, 1});
    }
    Vector number = Vector::allocate(type, 1);
    visit_number(type.physical(),
                 [&]<typename T>() { *number.mutable_values<T>() = static_cast<T>(value.as_integer()); });
    return number;
}

Vector Vector::constant(const Type& type, const Value& value, std::size_t size) {
    Vector vector = one_value(type, value);
    vector.layout_ = Layout::constant;
    vector.size_ = size;
    return vector;
}

Vector Vector::defaults(const Type& type, std::size_t size) {
    VectorBuilder builder(type);
    builder.append_default();
    return builder.finish().repeat(0, size);
}

Vector Vector::with_nulls(Buffer nulls) const {
    Vector vector = *this;
    vector.type_ = type_.nullable();
    vector.nulls_ = std::move(nulls);
    return vector;
}

Vector Vector::without_nulls() const {
    Vector vector = *this;
    vector.type_ = type_.nullable(false);
    vector.nulls_ = {};
    return vector;
}

Vector Vector::with_type(Type type) const {
    Vector vector = *this;
    if (!type.is_nullable()) {
        vector.nulls_ = {};
    }
    if (children_) {
        auto children = std::make_shared<std::vector<Vector>>();
        for (const Vector& child : *children_) {
            const bool is_tuple = type.id() == TypeId::tuple;
            children->push_back(child.with_type(is_tuple ? type.fields()[children->size()] : type.element()));
        }
        vector.children_ = std::move(children);
    }
    vector.type_ = std::move(type);
    return vector;
}

void Vector::keep_alive(Owner owner) {
    if (owner.use_count() == 0 || same_owner(owner, string_bytes_)) {
        return;
    }
    if (string_bytes_.use_count() == 0) {
        string_bytes_ = std::move(owner);
        has_owner_list_ = false;
        return;
    }
    if (!has_owner_list_ || string_bytes_.use_count() > 1) {
        auto list = std::make_shared<OwnerList>();
        list->owners.push_back(std::move(string_bytes_));
        string_bytes_ = std::move(list);
        has_owner_list_ = true;
    }
    std::vector<Owner>& owners = static_cast<OwnerList*>(const_cast<void*>(string_bytes_.get()))->owners;
    if (!same_owner(owners.back(), owner)) {
        owners.push_back(std::move(owner));
    }
}

void Vector::keep_alive(const Vector& source) {
    keep_alive(source.string_bytes_);
    keep_alive(source.dictionary_);
    if (source.children_) {
        for (const Vector& child : *source.children_) {
            keep_alive(child);
        }
    }
}

Value Vector::value_at(std::size_t row) const {
    if (is_null(row)) {
        return {};
    }
    const std::size_t stored = is_constant() ? 0 : row;
    Value::List list;
    switch (type_.physical()) {
        case Physical::string: return Value::string(std::string(string_at(row)));
        case Physical::array: {
            const Slice slice = values<Slice>()[stored];
            for (std::size_t i = 0; i < slice.size; ++i) {
                list.push_back(elements().value_at(slice.begin + i));
            }
            return Value::list(std::move(list));
        }
        case Physical::tuple:
            for (const Vector& field : fields()) {
                list.push_back(field.value_at(stored));
            }
            return Value::list(std::move(list));
        default:
            return visit_number(type_.physical(), [&]<typename T>() {
                if constexpr (std::is_floating_point_v<T>) {
                    return Value::real(values<T>()[stored]);
                } else {
                    return Value::integer(static_cast<Int128>(values<T>()[stored]));
                }
            });
    }
}

std::size_t Vector::byte_size() const {
    if (is_constant()) {
        return size_ * repeat(0, 1).flatten().byte_size();
    }
    std::size_t bytes = nulls_ ? size_ : 0;
    switch (type_.physical()) {
        case Physical::array: return bytes + array_bytes(*this);
        case Physical::tuple:
            for (const Vector& field : fields()) {
                bytes += field.byte_size();
            }
            return bytes;
        case Physical::string: bytes += string_bytes(*this); [[fallthrough]];
        default: return bytes + size_ * width_of(type_.physical());
    }
}

}  // namespace howdah
