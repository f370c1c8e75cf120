#include "ui/widgets/regions/tiling.h"
#include "unit/ui/support/panels.h"

static struct heap_map heap_of(struct frame *frame, const char *letters)
{
    struct heap_map heap = {0};
    set_regions(frame, letters);
    heap_map_read(&heap, frame);
    return heap;
}

static void test_a_folded_tile_is_free_only_if_all_of_it_is(void **state)
{
    struct frame *frame = frame_new();
    struct heap_map heap = heap_of(frame, "___H"
                                          "____"
                                          "OEEo"
                                          "E");
    const struct tiling tiling = tiling_choose(&heap, 4, 1);
    assert_int_equal(tiling.count, 4);
    assert_int_equal(tile_at(&heap, &tiling, 0).state, STATE_HUMONGOUS);
    assert_same(tile_at(&heap, &tiling, 0).fill, 0.25);
    assert_int_equal(tile_at(&heap, &tiling, 1).state, STATE_FREE);
    assert_same(tile_at(&heap, &tiling, 2).fill, 3.25 / 4);
    assert_same(tile_at(&heap, &tiling, 3).fill, 1);
    heap_map_free(&heap);
    frame_free(frame);
}

static void test_tiles_fit_and_account_for_every_byte(void **state)
{
    uint64_t seed = 7;
    struct frame *frame = frame_new();
    for (int round = 0; round < 300; round++) {
        char letters[700] = {0};
        for (size_t i = 1 + random_below(&seed, sizeof letters - 1); i-- > 0;) {
            letters[i] = "OoEeH_."[random_below(&seed, 7)];
        }
        struct heap_map heap = heap_of(frame, letters);
        const int width = 1 + (int)random_below(&seed, 120);
        const int height = 1 + (int)random_below(&seed, 30);
        const struct tiling tiling = tiling_choose(&heap, width, height);
        require(tiling.columns * tiling.width <= width && tiling.rows * tiling.height <= height);

        double unaccounted = 0;
        for (size_t i = 0; i < heap.count; i++) {
            unaccounted += heap.regions[i].used;
        }
        struct tile_walk walk = tiles_begin(&heap, &tiling);
        size_t next = 0;
        for (size_t i = 0; i < tiling.count; i++) {
            const struct tile tile = tiles_next(&walk);
            assert_int_equal(tile.first, next);
            assert_int_equal(tile_of_region(&heap, &tiling, tile.last), i);
            unaccounted -= tile.fill * (double)(tile.last + 1 - tile.first) * MIB;
            next = tile.last + 1;
        }
        assert_int_equal(next, heap.count);
        assert_near(unaccounted, 0, 1);
        heap_map_free(&heap);
    }
    frame_free(frame);
}

static void test_few_regions_get_large_tiles(void **state)
{
    struct frame *frame = frame_new();
    struct heap_map heap = heap_of(frame, textf("%s%s", "OOOOOOOOOOOOOOOO", "________________"));
    const struct tiling tiling = tiling_choose(&heap, 100, 20);
    require(tiling.width * tiling.height * 32 > 100 * 20 / 2);
    heap_map_free(&heap);
    frame_free(frame);
}

static void test_a_large_page_takes_its_share_of_the_map(void **state)
{
    struct frame *frame = frame_new();
    struct heap_map heap = {0};
    set_regions(frame, "RH_");
    struct table *table = frame_add_table(frame, "regions");
    table_column(table, "size")->cells[1] = 4 * MIB;
    table_column(table, "used")->cells[1] = 2.5 * MIB;
    heap_map_read(&heap, frame);
    const struct tiling tiling = tiling_choose(&heap, 6, 1);
    const double fills[] = {1, 1, 1, 0.5, 0, 0};
    assert_int_equal(tiling.count, COUNT_OF(fills));
    for (size_t i = 0; i < COUNT_OF(fills); i++) {
        assert_same(tile_at(&heap, &tiling, i).fill, fills[i]);
    }
    heap_map_free(&heap);
    frame_free(frame);
}

static void test_legend_counts_regions_however_they_are_folded(void **state)
{
    char letters[8193] = {0};
    memset(letters, 'O', sizeof letters - 1);
    letters[77] = 'P';
    struct stage *stage = stage_open_panel("type: regions");
    set_regions(stage->frame, letters);
    frame_set(stage->frame, "regions.longest_free_run", 3 * MIB);
    stage_feed(stage, 1);
    assert_string_equal(line_from(stage_text(stage, 80, 24), "pinned"),
                        "pinned 1 longest free run 3.00 MiB");
    const char *text = stage_text(stage, 250, 30);
    assert_contains(text, "2 a cell");
    assert_string_equal(line_from(text, "pinned"), "pinned 1 1.00 MiB");
    assert_string_equal(line_from(text, "old "), "old 8191 8.00 GiB");
    assert_string_equal(line_from(text, "longest"), "longest free run 3.00 MiB");
    stage_close(stage);
}

static void test_a_legend_that_is_cut_is_not_written_over(void **state)
{
    struct stage *stage = stage_open_panel("type: regions");
    set_regions(stage->frame, "RRRRRRRRRRHHHHHHHHHH__________");
    frame_set(stage->frame, "regions.longest_free_run", 10 * MIB);
    stage_feed(stage, 1);
    stage->scene.message = "leaves three rows";
    for (int width = 40; width < 60; width++) {
        assert_contains(stage_text(stage, width, 8), "humongous 10");
    }
    stage_close(stage);
}

static void test_a_short_legend_names_the_commonest_states(void **state)
{
    struct stage *stage = stage_open_panel("type: regions");
    set_regions(stage->frame, "OOHPSEEEEEEEEEEEEEEE______");
    stage_feed(stage, 1);
    stage->scene.message = "leaves three rows";
    assert_string_equal(line_from(stage_text(stage, 30, 8), "old"), "old EE eden");
    stage_close(stage);
}

static void test_every_colour_has_a_letter(void **state)
{
    struct stage *stage = stage_open_panel("type: regions, legend: false");
    set_regions(stage->frame, "OHPSeCX_.");
    stage_feed(stage, 1);
    assert_in_order(stage_text(stage, 160, 12), "OOO HHH PPP SSS eee CCC XXX ___ ...");
    stage->canvas.colorless = false;
    assert_lacks(stage_text(stage, 160, 12), "O█");
    stage->canvas.letters = true;
    assert_in_order(stage_text(stage, 160, 12), "O█ H█ P█ S█ C█ X█");
    stage_close(stage);
}

static void test_colourings_that_the_heap_lacks_are_skipped(void **state)
{
    struct stage *stage = stage_open_panel("type: regions");
    set_regions(stage->frame, "RRr_");
    stage_feed(stage, 1);
    assert_contains(stage_text(stage, 100, 24), "by state");
    stage_act(stage, ACTION_SORT);
    assert_contains(line_from(stage_text(stage, 100, 24), "80-100%"), "80-100% 2 2.00 MiB");
    stage_act(stage, ACTION_SORT);
    assert_contains(stage_text(stage, 100, 24), "by state");

    struct table *table = frame_add_table(stage->frame, "regions");
    table_column(table, "live")->cells[0] = MIB / 2;
    table_touch(table);
    stage_feed(stage, 2);
    stage_act(stage, ACTION_SORT);
    stage_act(stage, ACTION_SORT);
    const char *text = stage_text(stage, 100, 24);
    assert_contains(line_from(text, "40-60%"), "40-60% 1 ");
    assert_contains(line_from(text, "unknown"), "unknown 2 ");
    stage_close(stage);
}

static void test_cursor_shows_a_region_and_its_history(void **state)
{
    struct stage *stage = stage_open_panel("type: regions, legend: false");
    for (int second = 1; second <= 60; second++) {
        set_regions(stage->frame, second <= 20 ? "OE__" : second <= 40 ? "OS__" : "OH__");
        stage_feed(stage, second);
    }
    stage_draw(stage, 80, 24);
    assert_int_equal(stage_act(stage, ACTION_RIGHT).kind, OUTCOME_IGNORED);
    stage_act(stage, ACTION_SELECT);
    stage_act(stage, ACTION_RIGHT);
    const char *text = stage_text(stage, 80, 24);
    assert_string_equal(line_from(text, "Region 1"),
                        "Region 1 humongous used 1.00 MiB of 1.00 MiB");
    assert_in_order(strstr(text, "Region 1"), "EEEEESSSSS SSSSSHHHHH");
    stage_click(stage, "OOO");
    assert_contains(stage_text(stage, 80, 24), "Region 0  old");
    stage_close(stage);
}

static void test_spaces_stand_in_for_regions(void **state)
{
    struct stage *stage = stage_open_panel("type: regions");
    table_qualify(frame_add_table(stage->frame, "regions"), QUALITY_ABSENT, "memory is off");
    stage_feed(stage, 1);
    assert_contains(stage_text(stage, 100, 24), "memory is off");

    struct table *spaces = frame_begin_table(stage->frame, "spaces");
    table_resize(spaces, 2);
    for (size_t row = 0; row < 2; row++) {
        table_set_text(spaces, table_column(spaces, "name"), row, row == 0 ? "eden" : "old");
        table_column(spaces, "committed")->cells[row] = 30 * MIB;
        table_column(spaces, "used")->cells[row] = 10 * MIB;
    }
    stage_feed(stage, 2);
    const char *text = stage_text(stage, 100, 24);
    assert_in_order(text, "EEEE ---- OOOO");
    assert_string_equal(line_from(text, "eden"), "eden 10.0 MiB");
    assert_contains(text, "memory is off");
    stage_close(stage);
}

static void test_totals_stack_the_states_over_time(void **state)
{
    struct stage *stage = stage_open_panel("type: region_totals, legend: false");
    for (int second = 1; second <= 60; second++) {
        set_regions(stage->frame, second <= 30 ? "OEEE" : "OO__");
        stage_feed(stage, second);
    }
    const char *text = stage_text(stage, 80, 24);
    assert_in_order(text, "EEEE EEEEOOOO");
    assert_lacks(text, "OOOOEEEE");
    stage_close(stage);
}

static void test_a_map_that_follows_changed_rows_equals_one_read_afresh(void **state)
{
    static const char *const states[] = {"free", "eden", "old", "humongous"};
    uint64_t seed = 3;
    struct frame *frame = frame_new();
    struct heap_map followed = heap_of(frame, "OOoEe___H_______");
    struct table *table = frame_add_table(frame, "regions");
    for (int round = 0; round < 500; round++) {
        const size_t row = random_below(&seed, table->row_count);
        table_touch_rows(table, (struct row_span){row, row + 1});
        table_set_text(table, table_column(table, "state"), row, states[random_below(&seed, 4)]);
        table_column(table, "used")->cells[row] =
            random_below(&seed, 30) > 0 ? (double)random_below(&seed, 1000) : NAN;
        table_column(table, "size")->cells[row] *= random_below(&seed, 30) > 0 ? 1 : 2;
        struct heap_map fresh = {0};
        heap_map_read(&fresh, frame);
        heap_map_read(&followed, frame);
        assert_same(followed.size, fresh.size);
        assert_int_equal(followed.regions[row].state, fresh.regions[row].state);
        for (size_t i = 0; i < STATE_LIMIT; i++) {
            assert_int_equal(followed.totals[i].count, fresh.totals[i].count);
            assert_same(followed.totals[i].size, fresh.totals[i].size);
            require(same_number(followed.totals[i].used, fresh.totals[i].used));
        }
        heap_map_free(&fresh);
    }
    heap_map_free(&followed);
    frame_free(frame);
}

static void test_a_refresh_leaves_the_map_that_a_whole_draw_gives(void **state)
{
    uint64_t seed = 5;
    static const size_t counts[] = {12, 60, 300, 650};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        struct stage *stage = stage_open_panel("type: regions, legend: false");
        stage->canvas.colorless = i >= COUNT_OF(counts);
        const size_t count = counts[i % COUNT_OF(counts)];
        char letters[700] = {0};
        memset(letters, '_', count);
        set_regions(stage->frame, letters);
        stage_feed(stage, 0);
        stage_draw(stage, 60, 12);
        for (int round = 1; round < 60; round++) {
            for (size_t at = random_below(&seed, count), left = 3; at < count && left-- > 0; at++) {
                letters[at] = "OoEeH_"[random_below(&seed, 6)];
            }
            set_regions(stage->frame, letters);
            stage_feed(stage, round);
            screen_refresh(stage->screen, stage->session, &stage->canvas);
            const char *refreshed = text_of_canvas(&stage->canvas);
            assert_string_equal(refreshed, stage_text(stage, 60, 12));
        }
        stage_close(stage);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_folded_tile_is_free_only_if_all_of_it_is),
        cmocka_unit_test(test_tiles_fit_and_account_for_every_byte),
        cmocka_unit_test(test_a_map_that_follows_changed_rows_equals_one_read_afresh),
        cmocka_unit_test(test_a_refresh_leaves_the_map_that_a_whole_draw_gives),
        cmocka_unit_test(test_few_regions_get_large_tiles),
        cmocka_unit_test(test_a_large_page_takes_its_share_of_the_map),
        cmocka_unit_test(test_legend_counts_regions_however_they_are_folded),
        cmocka_unit_test(test_a_legend_that_is_cut_is_not_written_over),
        cmocka_unit_test(test_a_short_legend_names_the_commonest_states),
        cmocka_unit_test(test_every_colour_has_a_letter),
        cmocka_unit_test(test_colourings_that_the_heap_lacks_are_skipped),
        cmocka_unit_test(test_cursor_shows_a_region_and_its_history),
        cmocka_unit_test(test_spaces_stand_in_for_regions),
        cmocka_unit_test(test_totals_stack_the_states_over_time),
    };
    return run_tests_in(tests);
}
