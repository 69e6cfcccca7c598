// Random numbers and strings. A last argument that is ignored keeps two calls from being one.
#include <random>

#include "exec/functions/random/random_bits.h"
#include "exec/functions/strings/sized_strings.h"
#include "exec/functions/strings/unicode.h"

namespace howdah {
namespace {

using Word = std::uint64_t;

/// Each random word gives two.
Vector random32(std::size_t rows) {
    const Vector words = generate<Word>((rows + 1) / 2, [bits = RandomBits()](std::size_t row) { return bits[row]; });
    return Vector::from_buffer(TypeId::uint32, rows, words.buffer());
}
Vector random64(std::size_t rows) {
    return generate<Word>(rows, [bits = RandomBits()](std::size_t row) { return bits[row]; });
}
Vector random_fractions(std::size_t rows) {
    return generate<double>(rows, [bits = RandomBits()](std::size_t row) {
        return std::bit_cast<double>(bits[row] >> 12 | std::bit_cast<Word>(1.0)) - 1;
    });
}

BindFunction random_kernel(TypeId result, Vector (*make)(std::size_t rows)) {
    return [=](const CallSite& call) -> BoundFunction {
        call.require_count(0, 1);
        return {.result = result,
                .kernel = [make](Arguments /*arguments*/, std::size_t rows) { return make(rows); },
                .is_deterministic = false};
    };
}

BoundFunction bind_random_constant(const CallSite& call) {
    call.require_count(0, 1);
    return always(TypeId::uint32, Value::integer(RandomBits()() >> 32));
}

using Parameters = std::array<double, 2>;

/// `make` turns the `count` constant parameters into a distribution, and `allows` says whether it has a meaning.
template <typename Result, typename Make>
BindFunction distribution(std::size_t count, bool (*allows)(double, double), Make make) {
    return [=](const CallSite& call) -> BoundFunction {
        call.require_count(count, count + 1);
        Parameters parameters = {};
        for (std::size_t i = 0; i < count; ++i) {
            call.require(call.type(i).is_number() && call.is_constant(i));
            parameters[i] = *cast_vector(call.argument(i).constant->without_nulls(), TypeId::float64, CastMode::convert,
                                         call.settings())
                                 .template values<double>();
        }
        if (!std::isfinite(parameters[0] + parameters[1]) || !allows(parameters[0], parameters[1])) {
            throw Error(SqlState::invalid_parameter_value, "an argument of function {} is out of range", call.name());
        }
        const auto draw = [=](Arguments /*arguments*/, std::size_t rows) {
            RandomBits bits;
            auto shape = make(parameters[0], parameters[1]);
            return generate<Result>(rows, [&](std::size_t /*row*/) { return shape(bits); });
        };
        return {.result = type_storing<Result>(), .kernel = draw, .is_deterministic = false};
    };
}

template <typename Distribution>
BindFunction of_one(bool (*allows)(double, double)) {
    using Result = typename Distribution::result_type;
    return distribution<Result>(1, allows, [](double first, double /*unused*/) { return Distribution(first); });
}

template <typename Distribution>
BindFunction of_two(bool (*allows)(double, double)) {
    return distribution<typename Distribution::result_type>(
        2, allows, [](double first, double second) { return Distribution(first, second); });
}

bool is_ordered(double least, double most) {
    return least <= most;
}
bool has_spread(double /*mean*/, double deviation) {
    return deviation > 0;
}
bool is_positive(double first, double /*unused*/) {
    return first > 0 && first < 1e15;
}
bool are_positive(double first, double second) {
    return first > 0 && second > 0;
}
bool is_chance(double chance, double /*unused*/) {
    return chance >= 0 && chance <= 1;
}
bool are_trials(double count, double chance) {
    return count >= 1 && count <= 1e9 && chance > 1e-9 && chance < 1;
}

/// Writes eight bytes at a time, into the padding too.
template <typename Shape>
Vector random_bytes(const Vector& lengths, Shape shape) {
    const Rows<Word> sizes(lengths);
    RandomBits bits;
    return sized_strings(
        lengths.size(), [=](std::size_t row) { return std::min<Word>(sizes[row], INT64_MAX); },
        [&](std::size_t row, char* out) {
            for (std::size_t i = 0; i < sizes[row]; i += 8) {
                const Word word = shape(bits);
                std::memcpy(out + i, &word, sizeof(word));
            }
        });
}

Vector random_strings(const Vector& lengths) {
    return random_bytes(lengths, [](RandomBits& bits) { return bits(); });
}

/// Scales each of four 16-bit lanes to the 95 printable bytes, twice.
Vector random_printables(const Vector& lengths) {
    return random_bytes(lengths, [](RandomBits& bits) {
        const auto four_bytes = [](Word word) {
            return ((word & 0x0000FFFF0000FFFF) * 95 >> 16 & 0x7F0000007F) |
                   ((word >> 16 & 0x0000FFFF0000FFFF) * 95 & 0x7F0000007F0000);
        };
        const Word even = four_bytes(bits());
        return (even | four_bytes(bits()) << 8) + 0x2020202020202020;
    });
}

/// From the planes that have characters, without the surrogates.
Vector random_code_points(const Vector& lengths) {
    RandomBits bits;
    StringWriter out(lengths.size());
    for (std::size_t row = 0; row < lengths.size(); ++row) {
        const Word count = std::min<Word>(Rows<Word>(lengths)[row], UINT32_MAX);
        out.extend(4 * count);  // Refuses an absurd length before any work.
        out.give_back(4 * count);
        for (Word i = 0; i < count; ++i) {
            const auto point = static_cast<CodePoint>(bits() % (0x40000 - 0x800));
            append_code_point(out, point < 0xD800 ? point : point + 0x800);
        }
        out.end_row();
    }
    return out.finish();
}

BindFunction string_maker(Vector (*make)(const Vector& lengths)) {
    return [make](const CallSite& call) -> BoundFunction {
        call.require(call.size() <= 2 && call.type(0).is_number());
        return {.result = TypeId::string,
                .parameters = {TypeId::uint64},
                .kernel = on_first(make),
                .may_throw = true,
                .is_deterministic = false};
    };
}

BoundFunction bind_random_fixed_string(const CallSite& call) {
    BoundFunction function = string_maker(random_strings)(call);
    function.result = Type::fixed_string(call.constant_integer(0));
    return function;
}

}  // namespace

RandomBits::RandomBits() {
    thread_local std::mt19937_64 seeds(Word{std::random_device()()} << 32 | std::random_device()());
    seed_ = seeds();
}

void register_random_functions(FunctionRegistry& registry) {
    registry.add({.name = "rand",
                  .aliases = {"rand32"},
                  .takes = "[ignored]",
                  .summary = "A random UInt32. It is not fit for secrets.",
                  .example = {"toTypeName(rand())", "UInt32"},
                  .bind = random_kernel(TypeId::uint32, random32),
                  .handles_nulls = true});
    registry.add({.name = "rand64",
                  .takes = "[ignored]",
                  .summary = "A random UInt64. It is not fit for secrets.",
                  .example = {"toTypeName(rand64())", "UInt64"},
                  .bind = random_kernel(TypeId::uint64, random64),
                  .handles_nulls = true});
    registry.add({.name = "randCanonical",
                  .aliases = {"random"},
                  .takes = "[ignored]",
                  .summary = "A random Float64 from 0 up to but without 1.",
                  .example = {"randCanonical() < 1", "1"},
                  .bind = random_kernel(TypeId::float64, random_fractions),
                  .handles_nulls = true});
    registry.add({.name = "randConstant",
                  .takes = "[ignored]",
                  .summary = "One random UInt32 for all rows.",
                  .example = {"toTypeName(randConstant())", "UInt32"},
                  .bind = bind_random_constant,
                  .handles_nulls = true});
    registry.add({.name = "randUniform",
                  .takes = "least, most",
                  .summary = "A random number, equally likely anywhere between two.",
                  .example = {"randUniform(5, 6) >= 5", "1"},
                  .bind = of_two<std::uniform_real_distribution<>>(is_ordered)});
    registry.add({.name = "randNormal",
                  .takes = "mean, deviation",
                  .summary = "A random number from a normal distribution.",
                  .example = {"randNormal(100, 1) > 50", "1"},
                  .bind = of_two<std::normal_distribution<>>(has_spread)});
    registry.add({.name = "randLogNormal",
                  .takes = "mean, deviation",
                  .summary = "A random number whose logarithm is normal.",
                  .example = {"randLogNormal(0, 1) > 0", "1"},
                  .bind = of_two<std::lognormal_distribution<>>(has_spread)});
    registry.add({.name = "randExponential",
                  .takes = "rate",
                  .summary = "A random number from an exponential distribution.",
                  .example = {"randExponential(2) >= 0", "1"},
                  .bind = of_one<std::exponential_distribution<>>(is_positive)});
    registry.add({.name = "randChiSquared",
                  .takes = "degrees of freedom",
                  .summary = "A random number from a chi-squared distribution.",
                  .example = {"randChiSquared(2) >= 0", "1"},
                  .bind = of_one<std::chi_squared_distribution<>>(is_positive)});
    registry.add({.name = "randStudentT",
                  .takes = "degrees of freedom",
                  .summary = "A random number from Student's distribution.",
                  .example = {"isFinite(randStudentT(9))", "1"},
                  .bind = of_one<std::student_t_distribution<>>(is_positive)});
    registry.add({.name = "randFisherF",
                  .takes = "degrees of freedom, degrees of freedom",
                  .summary = "A random number from Fisher's distribution.",
                  .example = {"randFisherF(3, 9) >= 0", "1"},
                  .bind = of_two<std::fisher_f_distribution<>>(are_positive)});
    registry.add({.name = "randBernoulli",
                  .takes = "chance",
                  .summary = "1 with that chance, and else 0.",
                  .example = {"randBernoulli(1)", "1"},
                  .bind = of_one<std::bernoulli_distribution>(is_chance)});
    registry.add({.name = "randBinomial",
                  .takes = "trials, chance",
                  .summary = "A random count of successes.",
                  .example = {"randBinomial(9, 0.5) <= 9", "1"},
                  .bind = of_two<std::binomial_distribution<Word>>(are_trials)});
    registry.add({.name = "randNegativeBinomial",
                  .takes = "successes, chance",
                  .summary = "A random count of failures before that many successes.",
                  .example = {"randNegativeBinomial(9, 0.5) < 900", "1"},
                  .bind = of_two<std::negative_binomial_distribution<Word>>(are_trials)});
    registry.add({.name = "randPoisson",
                  .takes = "mean",
                  .summary = "A random count from Poisson's distribution.",
                  .example = {"randPoisson(2) < 900", "1"},
                  .bind = of_one<std::poisson_distribution<Word>>(is_positive)});
    registry.add({.name = "randomString",
                  .takes = "length[, ignored]",
                  .summary = "Random bytes.",
                  .example = {"length(randomString(9))", "9"},
                  .bind = string_maker(random_strings)});
    registry.add({.name = "randomFixedString",
                  .takes = "length",
                  .summary = "Random bytes, as a FixedString.",
                  .example = {"toTypeName(randomFixedString(9))", "FixedString(9)"},
                  .bind = bind_random_fixed_string});
    registry.add({.name = "randomPrintableASCII",
                  .takes = "length[, ignored]",
                  .summary = "Random characters from space to tilde.",
                  .example = {"match(randomPrintableASCII(99), '^[ -~]{99}$')", "1"},
                  .bind = string_maker(random_printables)});
    registry.add({.name = "randomStringUTF8",
                  .takes = "length[, ignored]",
                  .summary = "That many random code points.",
                  .example = {"lengthUTF8(randomStringUTF8(9))", "9"},
                  .bind = string_maker(random_code_points)});
}

}  // namespace howdah
