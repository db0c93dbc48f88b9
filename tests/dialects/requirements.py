"""What each database can do. The suite skips the tests of a feature that is not turned on."""

import sqlalchemy.dialects.mysql.provision
import sqlalchemy.dialects.postgresql.provision  # noqa: F401
from sqlalchemy.testing import exclusions
from sqlalchemy.testing.requirements import SuiteRequirements

ON_BOTH = """
    aggregate_order_by autocommit boolean_col_expressions check_constraint_reflection
    comment_reflection computed_columns computed_columns_stored computed_columns_reflect_persisted
    create_or_replace_view create_table_as create_temp_table_as ctes ctes_with_values date_historic
    datetime_historic datetime_literals delete_from emulated_lastrowid except_
    expression_server_defaults fetch_first fetch_no_order_by fetch_ties
    fk_constraint_option_reflection_ondelete_noaction foreign_key_constraint_name_reflection
    foreign_key_constraint_option_reflection_ondelete
    foreign_key_constraint_option_reflection_onupdate has_temp_table index_ddl_if_exists
    indexes_check_column_order intersect isolation_level json_type legacy_unconditional_json_extract
    mod_operator_as_percent_sign order_by_label_with_expression percent_schema_names
    precision_numerics_enotation_small precision_numerics_many_significant_digits
    precision_numerics_retains_significant_digits reflect_table_options regexp_match regexp_replace
    savepoints schema_create_delete server_defaults skip_autocommit_rollback supports_bitwise_and
    supports_bitwise_or supports_bitwise_shift supports_bitwise_xor table_ddl_if_exists tuple_in
    two_phase_transactions unicode_ddl unique_constraints_reflect_as_index update_from
    uuid_data_type views window_functions window_range window_range_numeric
    fetch_offset_with_options temp_table_comment_reflection
"""

# For each reason, the features that it turns off. They are on for the other database.
NOT_ON = {
    "postgresql": {
        "it has no such type or column": "nvarchar_types computed_columns_virtual",
        "it has no last insert id": "dbapi_lastrowid",
        "its indexes are not its constraints": """
            foreign_keys_reflect_as_index unique_index_reflect_as_unique_constraints""",
    },
    "mariadb": {
        "it has no such type": """
            array_type datetime_interval datetime_timezone datetime_timezone_historic time_timezone
            unbounded_varchar column_collation_reflection""",
        "its plain DATETIME and TIME keep no fraction": """
            datetime_microseconds time_microseconds timestamp_microseconds""",
        "its FLOAT has 4 bytes, and no infinity": """
            float_or_double_precision_behaves_generically infinity_floats
            precision_generic_float_type""",
        "it has no such object": """
            deferrable_fks identity_columns identity_columns_standard
            index_reflects_included_columns indexes_with_expressions materialized_views
            reflect_indexes_with_expressions reflect_tables_no_columns temporary_views""",
        "it has no such syntax": """
            ctes_on_dml ctes_with_update_delete fetch_expression
            nullsordering repeated_column_foreign_keys sql_expression_limit_offset
            supports_distinct_on table_value_constructor window_range_non_numeric""",
        "its computed columns are virtual": "computed_columns_default_persisted",
        "a column's CHECK takes no name, and SQLAlchemy does not reflect it": """
            inline_check_constraint_reflection""",
        "its ~ is unsigned": "supports_bitwise_not",
        "its catalogue does not keep this": """
            comment_reflection_full_unicode constraint_comment_reflection
            fk_constraint_option_reflection_ondelete_restrict
            fk_constraint_option_reflection_onupdate_restrict reflects_pk_names temp_table_names""",
        "its schemas are databases, and it has no search path": """
            cross_schema_fk_reflection default_schema_name_switch implicit_default_schema""",
    },
}


class Requirements(SuiteRequirements):
    def get_isolation_levels(self, config):
        levels = config.db.dialect.get_isolation_level_values(None)
        default = "READ COMMITTED" if config.db.name == "postgresql" else "REPEATABLE READ"
        return {"default": default, "supported": levels}

    def get_order_by_collation(self, config):
        return "POSIX" if config.db.name == "postgresql" else "utf8mb4_general_ci"


def require(features, make_rule, *arguments):
    # A rule is changed by the test that it decorates, so each use needs its own.
    for feature in features.split():
        setattr(Requirements, feature, property(lambda self: make_rule(*arguments)))


require(ON_BOTH, exclusions.open)
for database, reasons in NOT_ON.items():
    for reason, features in reasons.items():
        require(features, exclusions.skip_if, database, reason)
