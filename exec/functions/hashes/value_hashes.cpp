// Hashes of any values. They decide where rows are sharded, and so equal ClickHouse's bit for bit.
#include <farmhash.h>
#include <murmurhash.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "exec/functions/array_writer.h"
#include "exec/functions/conversion/conversion.h"
#include "exec/functions/encodings/value_bytes.h"
#include "exec/functions/hashes/algorithms.h"
#include "exec/functions/hashes/digest.h"
#include "exec/functions/row_kernel.h"

namespace howdah {
namespace {

using Text = std::string_view;
using Word = std::uint64_t;

constexpr Word hash_of_nothing = 0xE28DBDE7FE22E41C;
constexpr UInt128 hash_of_null = UInt128{0x5715F196CBEA7A40} << 64 | 0xC58AD2DA03D9A871;  // Cut to the width of a hash.

template <typename Hash>
struct Algorithm {
    Hash (*of_bytes)(Text);
    /// If null, two hashes are combined by hashing their bytes.
    Hash (*combine_pair)(Hash, Hash) = nullptr;
    /// Whether numbers of up to 64 bits go through `int_hash64` instead.
    bool mixes_numbers = false;

    Hash combine(Hash first, Hash second) const {
        const std::array<Hash, 2> pair = {first, second};
        return combine_pair != nullptr ? combine_pair(first, second)
                                       : of_bytes({reinterpret_cast<const char*>(pair.data()), sizeof(pair)});
    }
};

template <typename Hash>
Hash hash_number(Word number) {
    return sizeof(Hash) == 8 ? int_hash64(number) : int_hash32(number);
}

template <typename Hash>
Hash mix_and_xor(Hash first, Hash second) {
    return hash_number<Hash>(first) ^ second;
}

/// Hashes each row of one column after another. A tuple counts as its fields, and an array as its size and elements.
template <typename Hash>
class RowHasher {
public:
    explicit RowHasher(const Algorithm<Hash>& algorithm) : algorithm_(algorithm) {}

    void add(const Vector& values) {
        if (values.type().is_nullable()) {
            add_nullable(values.flatten());
        } else if (values.type().physical() == Physical::array) {
            add_arrays(without_gaps(values));
        } else if (values.type().id() != TypeId::tuple) {
            add_hashes(hash_scalars(values));
        } else if (values.fields().empty() && !hashes_) {
            add_hashes(generate<Hash>(values.size(), [](std::size_t /*row*/) { return hash_of_nothing; }));
        } else {
            for (std::size_t i = 0; i < values.fields().size(); ++i) {
                add(field_of(values, i));
            }
        }
    }

    /// Requires: something was added.
    const Vector& hashes() const { return *hashes_; }

private:
    Vector hash_scalars(const Vector& values) const {
        const Type& type = values.type();
        if (type.physical() == Physical::string) {
            return map_values<Hash, Text>(values, algorithm_.of_bytes);
        }
        if (algorithm_.mixes_numbers && width_of(type) <= 8 && type.id() != TypeId::decimal &&
            type.id() != TypeId::date_time64) {
            return visit_width(width_of(type), [&]<typename T>() {
                return map_values<Word, T>(values, [](T bits) { return int_hash64(bits); });
            });
        }
        if (type.id() == TypeId::uuid) {  // ClickHouse holds its high half first.
            return hash_scalars(little_endian_bytes(
                map_values<UInt128, UInt128>(values, [](UInt128 uuid) { return uuid << 64 | uuid >> 64; })));
        }
        return hash_scalars(type.id() == TypeId::ipv6 ? big_endian_bytes(values) : little_endian_bytes(values));
    }

    void add_hashes(const Vector& next) {
        hashes_ = !hashes_ ? next
                           : generate<Hash>(next.size(), [this, firsts = hashes_->values<Hash>(),
                                                          seconds = next.values<Hash>()](std::size_t row) {
                                 return algorithm_.combine(firsts[row], seconds[row]);
                             });
    }

    Vector hashes_of(const Vector& values) const {
        RowHasher hasher(algorithm_);
        hasher.add(values);
        return hasher.hashes();
    }

    void add_nullable(const Vector& values) {
        const Vector present = hashes_of(values.without_nulls());
        add_hashes(generate<Hash>(values.size(), [&](std::size_t row) {
            return values.is_null(row) ? static_cast<Hash>(hash_of_null) : present.values<Hash>()[row];
        }));
    }

    void add_arrays(const Vector& arrays) {
        add_hashes(map_values<Hash, Slice>(arrays, [](Slice slice) { return hash_number<Hash>(slice.size); }));
        if (arrays.elements().size() == 0) {
            return;
        }
        const Vector elements = hashes_of(arrays.elements());
        Hash* hashes = hashes_->mutable_values<Hash>();
        for (std::size_t row = 0; row < arrays.size(); ++row) {
            const Slice slice = arrays.values<Slice>()[row];
            for (const Hash element : std::span(elements.values<Hash>() + slice.begin, slice.size)) {
                hashes[row] = algorithm_.combine(hashes[row], element);
            }
        }
    }

    const Algorithm<Hash>& algorithm_;
    std::optional<Vector> hashes_;
};

template <typename Hash>
BindFunction hash_kernel(Algorithm<Hash> algorithm) {
    const auto hash = [algorithm](Arguments arguments, std::size_t rows) {
        RowHasher<Hash> hasher(algorithm);
        for (const Vector& argument : arguments) {
            hasher.add(argument);
        }
        if (arguments.empty()) {
            hasher.add(Vector::from_fields(Type::tuple({}), rows, {}));
        }
        return sizeof(Hash) == 16 ? little_endian_bytes(hasher.hashes()) : hasher.hashes();
    };
    return [hash](const CallSite& /*call*/) -> BoundFunction {
        return {.result = sizeof(Hash) == 16 ? Type::fixed_string(16) : type_storing<Hash>(), .kernel = hash};
    };
}

std::uint32_t murmur3_32(Text bytes) {
    std::uint32_t hash = 0;
    lmmh_x86_32(bytes.data(), bytes.size(), 0, &hash);
    return hash;
}

UInt128 murmur3_128(Text bytes) {
    std::array<Word, 2> halves = {};
    lmmh_x64_128(bytes.data(), bytes.size(), 0, halves.data());
    return std::bit_cast<UInt128>(halves);
}

Word murmur3_64(Text bytes) {
    const UInt128 hash = murmur3_128(bytes);
    return hash ^ hash >> 64;
}

Word half_md5(Text bytes) {
    thread_local Digest md5("MD5");
    std::array<Word, 2> halves = {};
    md5.compute(bytes, reinterpret_cast<char*>(halves.data()));
    return __builtin_bswap64(halves[0]);
}

Word farm_combine(Word first, Word second) {
    return util::Fingerprint(util::Uint128(first, second));
}

}  // namespace

void register_value_hash_functions(FunctionRegistry& registry) {
    const auto add = [&]<typename Hash>(const std::string& name, const char* summary, const char* hash_of_a,
                                        Algorithm<Hash> algorithm) {
        registry.add({.name = name,
                      .takes = "value, ...",
                      .summary = summary,
                      .example = {sizeof(Hash) == 16 ? "left(hex(" + name + "('a')), 8)" : name + "('a')", hash_of_a},
                      .bind = hash_kernel(algorithm)});
    };
    using Of32 = Algorithm<std::uint32_t>;
    using Of64 = Algorithm<Word>;
    using Of128 = Algorithm<UInt128>;
    add("cityHash64", "CityHash 1.0.2, of 64 bits.", "2603192927274642682", Of64{city_hash64, city_combine, true});
    add("sipHash64", "SipHash-2-4 with a key of zeros.", "10863254463029944905", Of64{sip_hash64});
    add("sipHash128", "ClickHouse's 16 bytes of SipHash.", "71315E76", Of128{sip_hash128});
    add("sipHash128Reference", "The standard 16 bytes of SipHash.", "FFCC4E74", Of128{sip_hash128_reference});
    add("halfMD5", "The first 8 bytes of MD5, as a number.", "919145239626757800", Of64{half_md5});
    add("farmFingerprint64", "FarmHash's fingerprint.", "12917804110809363939",
        Of64{[](Text bytes) { return util::Fingerprint64(bytes.data(), bytes.size()); }, farm_combine, true});
    add("xxHash32", "XXH32.", "1426945110",
        Of32{[](Text bytes) { return XXH32(bytes.data(), bytes.size(), 0); }, mix_and_xor});
    add("xxHash64", "XXH64.", "15154266338359012955",
        Of64{[](Text bytes) { return XXH64(bytes.data(), bytes.size(), 0); }, city_combine});
    add("xxh3", "XXH3, of 64 bits.", "16629034431890738719",
        Of64{[](Text bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }, city_combine});
    add("murmurHash2_32", "MurmurHash2, of 32 bits.", "2456313694",
        Of32{[](Text bytes) { return murmur2_32(bytes, 0); }, mix_and_xor});
    add("murmurHash2_64", "MurmurHash2, of 64 bits.", "510903276987443985",
        Of64{[](Text bytes) { return murmur2_64(bytes, 0); }, mix_and_xor});
    add("gccMurmurHash", "MurmurHash2, as libstdc++ hashes strings.", "4993892634952068459",
        Of64{[](Text bytes) { return murmur2_64(bytes, 0xC70F6907); }, mix_and_xor});
    add("kafkaMurmurHash", "MurmurHash2, as Kafka chooses partitions.", "584102524",
        Of32{[](Text bytes) { return murmur2_32(bytes, 0x9747B28C) & INT32_MAX; }, mix_and_xor});
    add("murmurHash3_32", "MurmurHash3, of 32 bits.", "1009084850", Of32{murmur3_32, mix_and_xor});
    add("murmurHash3_64", "The halves of murmurHash3_128, folded.", "7196874446409822675",
        Of64{murmur3_64, mix_and_xor});
    add("murmurHash3_128", "The 16 bytes of MurmurHash3.", "897859F6", Of128{murmur3_128});
}

}  // namespace howdah
