// What a fuzz target defines, and what all of them share. README.md tells how they are run.
#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/vector.h"

namespace howdah::fuzz {

// Each target defines these two.

/// Sound inputs, made by Howdah's own writers or taken from its tests.
std::vector<std::string> make_seeds();
/// It may throw what `is_accepted` takes for a refusal. Any other exception is a fault.
void try_input(std::string_view input);

/// Silences the log, and sets a memory limit that is far below the fuzzer's.
void set_up();

/// False if `work` refuses its input with an Error. An internal error is no refusal, and is thrown on.
bool is_accepted(const std::function<void()>& work);

/// Takes the first byte off `input`, as a number below `count`.
std::size_t take_choice(std::string_view& input, std::size_t count = 256);
/// The bytes from which `take_choice` gets these numbers.
std::string choices(std::initializer_list<std::size_t> numbers);

/// Types of every kind, and the same few values of one on each call.
const std::vector<Type>& all_types();
Vector sample_of(const Type& type, std::size_t rows);

/// Reads every byte of every value, so that a sanitizer sees one that is malformed.
void touch(const Vector& values);

/// The statements in tests/sql that are for Howdah, or else those for MySQL.
std::vector<std::string> statements_of_tests(bool for_mysql = false);

}  // namespace howdah::fuzz
