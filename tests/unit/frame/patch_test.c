#include "frame/patch.h"
#include "support/frames.h"

static struct patch patch_of_two_regions(void)
{
    struct patch patch = {.frame = frame_new()};
    frame_set(patch.frame, "heap.used", 1);
    struct table *table = frame_begin_table(patch.frame, "regions");
    table_resize(table, 2);
    table_put(table, "used", 0, 10);
    table_put(table, "used", 1, 20);
    return patch;
}

static void finish(struct patch *patch)
{
    require(!patch_has_frame(patch));
    frame_free(patch->frame);
    patch_free(patch);
}

static void frames_come_in_order_and_a_dropped_one_leaves_nothing(void **state)
{
    struct patch patch = patch_of_two_regions();
    const struct table *table = frame_table(patch.frame, "regions");
    for (uint32_t i = 2; i <= 4; i++) {
        require(patch_metric(&patch, "heap.used", i));
        patch_cell(&patch, "regions", "used", 1, 100 * i);
        if (i == 3) {
            patch_cell(&patch, "regions", "used", 0, 0);
            patch_drop_frame(&patch);
        } else {
            patch_end_frame(&patch, (struct patch_moment){.uptime = i, .flags = i});
        }
    }
    assert_same(frame_number(patch.frame, "heap.used"), 1);
    for (uint32_t i = 2; i <= 4; i += 2) {
        const uint64_t stamp = table->stamp;
        assert_int_equal(patch_apply(&patch), i);
        assert_same(patch.frame->uptime, i);
        assert_same(frame_number(patch.frame, "heap.used"), i);
        assert_same(table_cells(table, "used")[0], 10);
        assert_same(table_cells(table, "used")[1], 100 * i);
        require(table_follows(table, stamp) && table->changed.from == 1 && table->changed.to == 2);
    }
    finish(&patch);
}

static void rows_that_are_dropped_and_added_again_are_empty(void **state)
{
    struct patch patch = patch_of_two_regions();
    const struct table *table = frame_table(patch.frame, "regions");
    const uint64_t stamp = table->stamp;
    patch_row_count(&patch, "regions", 1);
    patch_cell(&patch, "regions", "used", 1, 99);
    patch_row_count(&patch, "regions", 3);
    patch_cell(&patch, "regions", "used", 2, 30);
    patch_cell(&patch, "regions", "live", 2, 30);
    patch_cell(&patch, "spaces", "used", 0, 30);
    patch_end_frame(&patch, (struct patch_moment){0});
    patch_apply(&patch);
    assert_int_equal(table->row_count, 3);
    assert_absent(table_cells(table, "used")[1]);
    assert_same(table_cells(table, "used")[2], 30);
    require(table_cells(table, "live") == NULL && frame_table(patch.frame, "spaces") == NULL);
    require(table->stamp != stamp && !table_follows(table, stamp));
    finish(&patch);
}

static void a_change_of_quality_takes_more_than_a_patch(void **state)
{
    struct patch patch = patch_of_two_regions();
    scalar_qualify(frame_set(patch.frame, "heap.live", 1), QUALITY_STALE, "old");
    require(!patch_metric(&patch, "heap.live", 2));
    require(!patch_metric(&patch, "heap.used", NAN));
    require(!patch_metric(&patch, "alloc.rate", 2));
    require(patch_metric(&patch, "alloc.rate", NAN));
    finish(&patch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_come_in_order_and_a_dropped_one_leaves_nothing),
        cmocka_unit_test(rows_that_are_dropped_and_added_again_are_empty),
        cmocka_unit_test(a_change_of_quality_takes_more_than_a_patch),
    };
    return run_tests_in(tests);
}
