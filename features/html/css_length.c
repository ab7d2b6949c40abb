/* A recursive descent evaluator for the math functions of CSS Values 4, section 10. */
#include "features/html/css_value.h"
#include "features/util/name_index.h"

#include <math.h>

/* Chromium rejects an expression that is nested more deeply. */
constexpr int MAX_EXPRESSION_DEPTH = 100;
constexpr double MAX_MAGNITUDE = 1e9;

typedef struct {
    double value;
    int dimension; /* The exponent of the length unit: 0 for a number, and 1 for a length. */
} Quantity;

typedef struct {
    Bytes rest;
    double em;
    Quantity percentage_base;
    guint depth;
} Expression;

// clang-format off
/* Viewport and container units assume a window of 800 by 600 pixels. */
static const struct {
    const char *name;
    double pixels;
    double ems;
} units[] = {
    {"px", 1, 0}, {"pt", 4.0 / 3, 0}, {"pc", 16, 0}, {"in", 96, 0}, {"cm", 37.8, 0},
    {"mm", 3.78, 0}, {"q", 0.945, 0}, {"em", 0, 1}, {"ex", 0, 0.5}, {"ch", 0, 0.5}, {"cap", 0, 0.7},
    {"ic", 0, 1}, {"lh", 0, 1.2}, {"rem", 16, 0}, {"rex", 8, 0}, {"rch", 8, 0}, {"rcap", 11, 0},
    {"ric", 16, 0}, {"rlh", 19, 0}, {"vw", 8, 0}, {"vh", 6, 0}, {"vi", 8, 0}, {"vb", 6, 0},
    {"vmin", 6, 0}, {"vmax", 8, 0}, {"svw", 8, 0}, {"svh", 6, 0}, {"svi", 8, 0}, {"svb", 6, 0},
    {"svmin", 6, 0}, {"svmax", 8, 0}, {"lvw", 8, 0}, {"lvh", 6, 0}, {"lvi", 8, 0}, {"lvb", 6, 0},
    {"lvmin", 6, 0}, {"lvmax", 8, 0}, {"dvw", 8, 0}, {"dvh", 6, 0}, {"dvi", 8, 0}, {"dvb", 6, 0},
    {"dvmin", 6, 0}, {"dvmax", 8, 0}, {"cqw", 8, 0}, {"cqh", 6, 0}, {"cqi", 8, 0}, {"cqb", 6, 0},
    {"cqmin", 6, 0}, {"cqmax", 8, 0},
};
// clang-format on

[[nodiscard]] static bool consume_sum(Expression *expression, Quantity *result);

/* Multiplies the number in `result` by `unit`, which may be empty. Returns false if it is unknown.
 */
[[nodiscard]] static inline bool apply_unit(const Expression *expression, Bytes unit,
                                            Quantity *result)
{
    static NameIndex index = NAME_INDEX(units);
    result->dimension = unit.size != 0;
    if (unit.size == 0 || bytes_equal(unit, "px"))
        return true;
    if (bytes_equal(unit, "%")) {
        *result = (Quantity){result->value * expression->percentage_base.value / 100,
                             expression->percentage_base.dimension};
        return true;
    }
    int row = name_index_find(&index, unit);
    if (row >= 0)
        result->value *= units[row].pixels + units[row].ems * expression->em;
    return row >= 0;
}

/* Consumes whitespace and then `delimiter`, or nothing if `delimiter` is not next. */
static bool consume_delimiter(Expression *expression, char delimiter)
{
    Bytes rest = bytes_trim(expression->rest);
    if (rest.size == 0 || rest.data[0] != delimiter)
        return false;
    expression->rest = bytes_skip(rest, 1);
    return true;
}

/* Consumes the arguments and the ")" of the function `name`, which is empty for parentheses. */
[[nodiscard]] static bool consume_arguments(Expression *expression, Bytes name, Quantity *result)
{
    bool is_clamp = bytes_equal(name, "clamp");
    bool is_min = bytes_equal(name, "min");
    bool is_variadic = is_min || bytes_equal(name, "max");
    if ((name.size && !is_clamp && !is_variadic && !bytes_is_in_list(name, "calc -webkit-calc")) ||
        !consume_sum(expression, result))
        return false;
    double first = result->value;
    guint count = 1;
    for (Quantity next; consume_delimiter(expression, ','); count++) {
        if (!consume_sum(expression, &next) || next.dimension != result->dimension)
            return false;
        result->value = is_clamp && count == 2 ? fmax(first, fmin(result->value, next.value))
                        : is_min               ? fmin(result->value, next.value)
                                               : fmax(result->value, next.value);
    }
    return (is_variadic || count == (is_clamp ? 3 : 1)) && consume_delimiter(expression, ')');
}

[[nodiscard]] static bool consume_operand(Expression *expression, Quantity *result)
{
    Bytes *rest = &expression->rest;
    *rest = bytes_trim(*rest);
    bool is_number = css_consume_number(rest, &result->value);
    Bytes name = bytes_get_prefix(*rest, bytes_count_until(*rest, " \t\n\f(),*/+"));
    *rest = bytes_skip(*rest, name.size);
    if (is_number)
        return apply_unit(expression, name, result);
    if (!bytes_has_prefix(*rest, "(")) {
        *result = (Quantity){bytes_equal(name, "pi")          ? G_PI
                             : bytes_equal(name, "e")         ? G_E
                             : bytes_equal(name, "infinity")  ? INFINITY
                             : bytes_equal(name, "-infinity") ? -INFINITY
                                                              : NAN,
                             0};
        return !isnan(result->value) || bytes_equal(name, "nan");
    }
    *rest = bytes_skip(*rest, 1);
    bool is_valid =
        ++expression->depth <= MAX_EXPRESSION_DEPTH && consume_arguments(expression, name, result);
    expression->depth--;
    return is_valid;
}

[[nodiscard]] static bool consume_product(Expression *expression, Quantity *result)
{
    if (!consume_operand(expression, result))
        return false;
    for (;;) {
        bool is_division = consume_delimiter(expression, '/');
        if (!is_division && !consume_delimiter(expression, '*'))
            return true;
        Quantity next;
        if (!consume_operand(expression, &next))
            return false;
        result->value = is_division ? result->value / next.value : result->value * next.value;
        result->dimension += is_division ? -next.dimension : next.dimension;
    }
}

static bool consume_sum(Expression *expression, Quantity *result)
{
    if (!consume_product(expression, result))
        return false;
    for (;;) {
        bool is_subtraction = consume_delimiter(expression, '-');
        if (!is_subtraction && !consume_delimiter(expression, '+'))
            return true;
        /* These two operators require whitespace on both sides. */
        Bytes rest = expression->rest;
        Quantity next;
        if (rest.size == 0 || !g_ascii_isspace(rest.data[0]) || !g_ascii_isspace(rest.data[-2]) ||
            !consume_product(expression, &next) || next.dimension != result->dimension)
            return false;
        result->value += is_subtraction ? -next.value : next.value;
    }
}

/* Evaluates all of `expression` into `value`. A literal without a unit matches any `dimension`. */
[[nodiscard]] static inline bool evaluate_expression(Expression expression, int dimension,
                                                     double *value)
{
    Quantity result;
    if (css_consume_number(&expression.rest, &result.value)) {
        bool is_valid = apply_unit(&expression, expression.rest, &result);
        *value = result.value;
        return is_valid && result.dimension <= dimension;
    }
    if (!css_is_function(expression.rest) || expression.rest.data[0] == '(' ||
        !consume_operand(&expression, &result))
        return false;
    *value = isnan(result.value) ? 0 : CLAMP(result.value, -MAX_MAGNITUDE, MAX_MAGNITUDE);
    return expression.rest.size == 0 && result.dimension == dimension;
}

bool css_parse_length(Bytes text, double em, double percentage_base, double *pixels)
{
    return evaluate_expression((Expression){text, em, {percentage_base, 1}, 0}, 1, pixels);
}

bool css_parse_fraction(Bytes text, double *fraction)
{
    return evaluate_expression((Expression){text, CSS_MEDIUM_FONT_SIZE, {1, 0}, 0}, 0, fraction);
}
