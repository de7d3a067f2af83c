#include "io/xsuite_classes.h"

enum { MOST_VERTICES = 100000 };

static const double unlimited = 1e10;

static shoal_bounds read_bounds(shoal_reading *r, const char *min_name, const char *max_name)
{
    const double min = shoal_fields_bound(&r->fields, min_name, -unlimited);
    return (shoal_bounds){min, shoal_fields_bound(&r->fields, max_name, unlimited)};
}

static void read_rectangle(shoal_reading *r)
{
    r->element.aperture.has_box = true;
    r->element.aperture.x = read_bounds(r, "min_x", "max_x");
    r->element.aperture.y = read_bounds(r, "min_y", "max_y");
}

static double read_squared_axis(shoal_reading *r, const char *name, const char *squared_name)
{
    const double squared = shoal_fields_number(&r->fields, squared_name, unlimited * unlimited);
    const double axis = shoal_fields_number(&r->fields, name, NAN);
    if (squared < 0) SHOAL_FIELDS_FAIL(&r->fields, "%s is negative", squared_name);
    return isnan(axis) ? squared : axis * axis;
}

static void read_ellipse(shoal_reading *r)
{
    const double a_squared = read_squared_axis(r, "a", "a_squ"),
                 b_squared = read_squared_axis(r, "b", "b_squ");
    r->element.aperture.has_ellipse = true;
    r->element.aperture.a_squared = a_squared;
    r->element.aperture.b_squared = b_squared;
    r->element.aperture.bound = shoal_fields_number(&r->fields, "a_b_squ", a_squared * b_squared);
}

static void read_rectangle_ellipse(shoal_reading *r)
{
    const double x = shoal_fields_bound(&r->fields, "max_x", unlimited);
    const double y = shoal_fields_bound(&r->fields, "max_y", unlimited);
    r->element.aperture.has_box = true;
    r->element.aperture.x = (shoal_bounds){-x, x};
    r->element.aperture.y = (shoal_bounds){-y, y};
    read_ellipse(r);
}

static void read_racetrack(shoal_reading *r)
{
    read_rectangle(r);
    const shoal_bounds x = r->element.aperture.x, y = r->element.aperture.y;
    const double a = r->element.aperture.corner_a = shoal_reading_number(r, "a");
    const double b = r->element.aperture.corner_b = shoal_reading_number(r, "b");
    if (a < 0 || b < 0 || 2 * a > x.max - x.min || 2 * b > y.max - y.min)
        SHOAL_FIELDS_FAIL(&r->fields, "corners with a = %g and b = %g do not fit its rectangle", a, b);
}

static void read_polygon(shoal_reading *r)
{
    static const char *const derived[] = {"x_normal",    "y_normal",    "resc_fac",    "svg",
                                          "min_x",       "max_x",       "min_y",       "max_y",
                                          "inner_min_x", "inner_max_x", "inner_min_y", "inner_max_y"};
    const shoal_number_list x = shoal_fields_list(&r->fields, "x_vertices", MOST_VERTICES);
    const shoal_number_list y = shoal_fields_list(&r->fields, "y_vertices", MOST_VERTICES);
    if (x.length != y.length || x.length < 3)
        SHOAL_FIELDS_FAIL(&r->fields,
                          "it has %zu x_vertices and %zu y_vertices, but needs 3 or more of both alike",
                          x.length, y.length);
    for (size_t i = 0; i < x.length; i++)
        shoal_reading_add_pair(r, shoal_number_list_at(x, i), shoal_number_list_at(y, i));
    for (size_t i = 0; i < SHOAL_LEN(derived); i++) shoal_reading_ignore(r, derived[i]);
}

static void read_zeta_cut(shoal_reading *r)
{
    r->element.cut.zeta = read_bounds(r, "min_zeta", "max_zeta");
    r->element.cut.pzeta = read_bounds(r, "min_pzeta", "max_pzeta");
}

const shoal_class shoal_aperture_classes[] = {
    {"LimitRect", SHOAL_ELEMENT_APERTURE, read_rectangle},
    {"LimitEllipse", SHOAL_ELEMENT_APERTURE, read_ellipse},
    {"LimitRectEllipse", SHOAL_ELEMENT_APERTURE, read_rectangle_ellipse},
    {"LimitRacetrack", SHOAL_ELEMENT_APERTURE, read_racetrack},
    {"LimitPolygon", SHOAL_ELEMENT_POLYGON, read_polygon},
    {"LongitudinalLimitRect", SHOAL_ELEMENT_ZETA_CUT, read_zeta_cut},
    {0},
};
