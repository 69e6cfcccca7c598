#pragma once
#include <fmt/core.h>

#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace howdah {

/// PostgreSQL's error conditions, under its names.
enum class SqlState {
    successful_completion,
    warning,
    connection_failure,
    protocol_violation,
    feature_not_supported,
    invalid_grant_operation,
    cardinality_violation,
    data_exception,
    string_data_right_truncation,
    numeric_value_out_of_range,
    null_value_not_allowed,
    invalid_datetime_format,
    datetime_field_overflow,
    sequence_generator_limit_exceeded,
    substring_error,
    division_by_zero,
    invalid_preceding_or_following_size,
    invalid_argument_for_ntile_function,
    interval_field_overflow,
    invalid_argument_for_nth_value_function,
    invalid_regular_expression,
    invalid_argument_for_logarithm,
    invalid_argument_for_power_function,
    invalid_row_count_in_limit_clause,
    character_not_in_repertoire,
    invalid_parameter_value,
    invalid_escape_sequence,
    array_subscript_error,
    invalid_text_representation,
    invalid_binary_representation,
    bad_copy_file_format,
    untranslatable_character,
    not_null_violation,
    foreign_key_violation,
    unique_violation,
    check_violation,
    invalid_cursor_state,
    active_sql_transaction,
    read_only_sql_transaction,
    no_active_sql_transaction,
    in_failed_sql_transaction,
    idle_in_transaction_session_timeout,
    invalid_sql_statement_name,
    invalid_authorization_specification,
    invalid_password,
    dependent_objects_still_exist,
    invalid_cursor_name,
    invalid_savepoint_specification,
    invalid_catalog_name,
    invalid_schema_name,
    serialization_failure,
    statement_completion_unknown,
    deadlock_detected,
    insufficient_privilege,
    syntax_error,
    invalid_name,
    duplicate_column,
    ambiguous_column,
    undefined_column,
    undefined_object,
    duplicate_object,
    duplicate_alias,
    ambiguous_function,
    grouping_error,
    datatype_mismatch,
    wrong_object_type,
    invalid_foreign_key,
    cannot_coerce,
    undefined_function,
    generated_always,
    reserved_name,
    undefined_table,
    undefined_parameter,
    duplicate_cursor,
    duplicate_database,
    duplicate_prepared_statement,
    duplicate_schema,
    duplicate_table,
    invalid_column_reference,
    invalid_cursor_definition,
    invalid_table_definition,
    invalid_object_definition,
    indeterminate_datatype,
    invalid_recursion,
    windowing_error,
    disk_full,
    out_of_memory,
    too_many_connections,
    program_limit_exceeded,
    statement_too_complex,
    object_not_in_prerequisite_state,
    object_in_use,
    cant_change_runtime_param,
    lock_not_available,
    query_canceled,
    admin_shutdown,
    io_error,
    undefined_file,
    config_file_error,
    raise_exception,
    internal_error,
    data_corrupted,
};

/// The five characters that clients see, such as "42703".
std::string_view sqlstate_code(SqlState state);

/// What an error is about, for clients that act on it without reading its message. Any part may be empty.
struct ErrorSubject {
    std::string schema;
    std::string table;
    std::string column;
    std::string constraint;
};

/// What ends a statement. The message is a lower-case fact; detail and hint are full sentences.
class Error : public std::exception {
public:
    template <typename... Args>
    Error(SqlState state, fmt::format_string<Args...> format, Args&&... args)
        : state_(state), message_(fmt::vformat(format, fmt::make_format_args(args...))) {}

    template <typename... Args>
    Error&& with_hint(fmt::format_string<Args...> format, Args&&... args) {
        hint_ = fmt::vformat(format, fmt::make_format_args(args...));
        return std::move(*this);
    }

    template <typename... Args>
    Error&& with_detail(fmt::format_string<Args...> format, Args&&... args) {
        detail_ = fmt::vformat(format, fmt::make_format_args(args...));
        return std::move(*this);
    }

    /// Puts the place where it happened before the message: `row 3, column "day": ...`.
    Error&& within(std::string_view place);

    /// Hints at the candidate that is nearest to a misspelt `name`, if any is near.
    Error&& suggesting(std::string_view name, std::span<const std::string> candidates);

    /// Points at a byte of the statement's text, counted from 0, unless it already points at one.
    Error&& at(std::size_t offset);

    Error&& about(ErrorSubject subject);

    const char* what() const noexcept override { return message_.c_str(); }
    SqlState state() const { return state_; }
    const std::string& message() const { return message_; }
    const std::string& detail() const { return detail_; }
    const std::string& hint() const { return hint_; }
    std::optional<std::size_t> offset() const { return offset_; }
    /// Null if it names none.
    const ErrorSubject* subject() const { return subject_.get(); }

private:
    SqlState state_;
    std::string message_;
    std::string detail_;
    std::string hint_;
    std::optional<std::size_t> offset_;
    std::shared_ptr<const ErrorSubject> subject_;
};

/// The exception being handled, as an Error: `bad_alloc` is out_of_memory, and anything foreign is internal_error.
Error current_error();

[[noreturn]] void fail_assertion(const char* condition, const char* file, int line);

}  // namespace howdah

/// Guards against our own bugs, in every build. It throws internal_error, which ends the statement only.
#define HOWDAH_ASSERT(condition)                       \
    (__builtin_expect(static_cast<bool>(condition), 1) \
         ? void()                                      \
         : ::howdah::fail_assertion(#condition, __FILE_NAME__, __LINE__))
