#include "http/failure.h"

namespace howdah::http {
namespace {

struct Kind {
    Status status;
    int code;
    std::string_view name;
};

Kind kind_of(SqlState state) {
    using enum SqlState;
    using enum Status;
    switch (state) {
        case syntax_error: return {bad_request, 62, "SYNTAX_ERROR"};
        case invalid_text_representation: return {bad_request, 6, "CANNOT_PARSE_TEXT"};
        case invalid_datetime_format: return {bad_request, 41, "CANNOT_PARSE_DATETIME"};
        case bad_copy_file_format: return {bad_request, 117, "INCORRECT_DATA"};
        case numeric_value_out_of_range:
        case datetime_field_overflow: return {bad_request, 69, "ARGUMENT_OUT_OF_BOUND"};
        case datatype_mismatch: return {bad_request, 53, "TYPE_MISMATCH"};
        case cannot_coerce: return {bad_request, 70, "CANNOT_CONVERT_TYPE"};
        case division_by_zero: return {bad_request, 153, "ILLEGAL_DIVISION"};
        case grouping_error: return {bad_request, 215, "NOT_AN_AGGREGATE"};
        case ambiguous_column: return {bad_request, 207, "AMBIGUOUS_IDENTIFIER"};
        case duplicate_column: return {bad_request, 15, "DUPLICATE_COLUMN"};
        case duplicate_table: return {bad_request, 57, "TABLE_ALREADY_EXISTS"};
        case duplicate_database: return {bad_request, 82, "DATABASE_ALREADY_EXISTS"};
        case undefined_parameter: return {bad_request, 456, "UNKNOWN_QUERY_PARAMETER"};
        case raise_exception: return {bad_request, 395, "FUNCTION_THROW_IF_VALUE_IS_NON_ZERO"};
        case program_limit_exceeded: return {bad_request, 290, "LIMIT_EXCEEDED"};
        case check_violation:
        case foreign_key_violation:
        case not_null_violation:
        case unique_violation: return {bad_request, 469, "VIOLATED_CONSTRAINT"};
        case invalid_password: return {unauthorized, 516, "AUTHENTICATION_FAILED"};
        case invalid_authorization_specification: return {forbidden, 516, "AUTHENTICATION_FAILED"};
        case insufficient_privilege: return {forbidden, 497, "ACCESS_DENIED"};
        case read_only_sql_transaction: return {forbidden, 164, "READONLY"};
        case invalid_catalog_name: return {not_found, 81, "UNKNOWN_DATABASE"};
        case undefined_table: return {not_found, 60, "UNKNOWN_TABLE"};
        case undefined_column: return {not_found, 47, "UNKNOWN_IDENTIFIER"};
        case undefined_function: return {not_found, 46, "UNKNOWN_FUNCTION"};
        case undefined_object: return {not_found, 36, "BAD_ARGUMENTS"};
        // Not 408, at which browsers send the request again.
        case query_canceled: return {internal_server_error, 394, "QUERY_WAS_CANCELLED"};
        case deadlock_detected:
        case lock_not_available: return {conflict, 473, "DEADLOCK_AVOIDED"};
        case object_in_use: return {conflict, 373, "SESSION_IS_LOCKED"};
        case serialization_failure: return {conflict, 650, "SERIALIZATION_ERROR"};
        case data_corrupted: return {internal_server_error, 246, "CORRUPTED_DATA"};
        case internal_error: return {internal_server_error, 49, "LOGICAL_ERROR"};
        case io_error: return {internal_server_error, 425, "SYSTEM_ERROR"};
        case feature_not_supported: return {not_implemented, 48, "NOT_IMPLEMENTED"};
        case connection_failure: return {service_unavailable, 210, "NETWORK_ERROR"};
        case out_of_memory: return {service_unavailable, 241, "MEMORY_LIMIT_EXCEEDED"};
        case too_many_connections: return {service_unavailable, 202, "TOO_MANY_SIMULTANEOUS_QUERIES"};
        case disk_full: return {insufficient_storage, 243, "NOT_ENOUGH_SPACE"};
        default: return {bad_request, 36, "BAD_ARGUMENTS"};
    }
}

}  // namespace

Failure describe_failure(const Error& error) {
    const auto [status, code, name] = kind_of(error.state());
    // Clients take all before the name for the message.
    std::string message = error.message();
    if (!error.detail().empty()) {
        message += "\nDETAIL: " + error.detail();
    }
    if (!error.hint().empty()) {
        message += "\nHINT: " + error.hint();
    }
    return {status, code,
            fmt::format("Code: {}. DB::Exception: {} ({}) (SQLSTATE {})\n", code, message, name,
                        sqlstate_code(error.state()))};
}

}  // namespace howdah::http
