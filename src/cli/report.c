#include "report/report.h"

#include "cli/command.h"
#include "cli/report_reader.h"
#include "cli/span.h"
#include "recording/recording.h"
#include "source/jvm/gclog/log_survey.h"

static const struct option_spec option_format = {
    .name = "format", .value = "text|json|html", .help = "the output format (default text)"};
static const struct option_spec option_fail_if = {
    .name = "fail-if", .value = "EXPRESSION", .help = "exit with status 3 if it holds"};

/* In the order of --format. JSON is no page. */
static const struct page_ops *const pages[] = {&text_page, NULL, &html_page};

struct job {
    const struct arguments *arguments;
    size_t format;
    size_t a_count;  /* the operands of side A come first */
    size_t b_first;  /* past the last operand when nothing is compared */
    bool is_one_log; /* all operands are its files */
    struct gates gates;
    struct side sides[SIDES];
    struct target target; /* the last one: a launched program is waited for after the report */
};

static bool compares(const struct job *job)
{
    return job->b_first < job->arguments->operand_count;
}

static struct operands operands_between(const struct job *job, size_t first, size_t limit)
{
    const struct operands all = target_operands(job->arguments);
    limit = limit < all.count ? limit : all.count;
    return first < limit ? (struct operands){all.items + first, limit - first}
                         : (struct operands){0};
}

static bool are_one_run(struct operands operands)
{
    return operands.count > 1 && target_is_on_disk(operands) &&
           log_survey_is_one_run(operands.items, operands.count);
}

static bool is_recording(const char *path)
{
    struct recording *recording = recording_open(path, IGNORED_ERROR);
    recording_close(recording);
    return recording != NULL;
}

static bool split_sides(struct job *job, struct error *err)
{
    const size_t count = job->arguments->operand_count;
    if (count > 0 && job->arguments->launch != NULL) {
        error_set(err, "a launched command cannot be compared with a target");
        return error_advise(err, "record it first: heaptop record -o FILE -- COMMAND");
    }
    size_t words = 0;
    job->a_count = job->b_first = 1;
    for (size_t i = 0; i < count; i++) {
        if (text_equals(job->arguments->operands[i], "vs")) {
            words++;
            job->a_count = i;
            job->b_first = i + 1;
        }
    }
    /* Two files that are not of one run are compared. */
    const struct operands all = target_operands(job->arguments);
    job->is_one_log =
        words == 0 &&
        (count > 2 ? target_is_on_disk(all) && !is_recording(all.items[0]) : are_one_run(all));
    if (job->is_one_log) {
        job->a_count = job->b_first = count;
        return true;
    }
    if (words > 1 || (words == 0 && count > 2) ||
        (words == 1 && (job->a_count == 0 || job->b_first == count))) {
        error_set(err, "cannot tell which runs are to be compared with which");
        return error_advise(err, "put one 'vs' between the sides: heaptop report A1 A2 vs B1 B2");
    }
    if (job->a_count > SIDE_MAX_RUNS || (compares(job) && count - job->b_first > SIDE_MAX_RUNS)) {
        return error_set(err, "a side can have at most %d runs", SIDE_MAX_RUNS);
    }
    return true;
}

static bool read_gates(struct job *job, struct error *err)
{
    for (size_t i = 0; i < job->arguments->option_count; i++) {
        const struct given_option *option = &job->arguments->options[i];
        if (option->spec == &option_fail_if) {
            struct gate *gate = gate_new(option->value, compares(job), err);
            if (gate == NULL) {
                return false;
            }
            job->gates.items[job->gates.count++] = gate;
        }
    }
    return true;
}

static enum status read_side(struct job *job, size_t side, size_t first, size_t limit,
                             struct error *err)
{
    const bool is_judged = side == SIDE_B || !compares(job);
    struct side *runs = &job->sides[side];
    enum status status = STATUS_DONE;
    const size_t step =
        job->is_one_log || are_one_run(operands_between(job, first, limit)) ? limit - first : 1;
    for (size_t i = first; i < limit && status == STATUS_DONE; i += step) {
        const struct operands operands = operands_between(job, i, i + step);
        status = report_reader_read(job->arguments, operands, &job->gates, is_judged, &job->target,
                                    &runs->runs[runs->count++], err);
        if (status == STATUS_DONE && operands.count > 0) {
            target_close(&job->target);
        }
    }
    return status;
}

static enum status print(const struct job *job, const struct comparison *comparison,
                         struct error *err)
{
    struct buffer out = {0};
    const struct page page = {pages[job->format], &out};
    if (comparison != NULL && page.ops != NULL) {
        report_write_page_of_comparison(comparison, &page);
    } else if (comparison != NULL) {
        report_write_json_of_comparison(comparison, &out);
    } else if (page.ops != NULL) {
        report_write_page(job->sides[SIDE_A].runs[0], &page);
    } else {
        report_write_json(job->sides[SIDE_A].runs[0], &out);
    }
    enum status status = STATUS_DONE;
    command_flush(&out, &status, err);
    buffer_free(&out);
    return status;
}

/* Every gate that does not pass is named; the worst is the command's error. */
static enum status judge(const struct job *job, const struct comparison *comparison,
                         struct error *err)
{
    const struct side *judged = &job->sides[comparison != NULL ? SIDE_B : SIDE_A];
    enum verdict worst = VERDICT_PASSED;
    for (size_t i = 0; i < job->gates.count; i++) {
        struct error reason;
        const enum verdict verdict = gate_judge(job->gates.items[i], judged, comparison, &reason);
        if (verdict != VERDICT_PASSED && worst != VERDICT_PASSED) {
            command_warn(verdict > worst ? err : &reason);
        }
        if (verdict > worst) {
            worst = verdict;
            *err = reason;
        }
    }
    return worst == VERDICT_UNKNOWN ? STATUS_USAGE
           : worst == VERDICT_HELD  ? STATUS_CONDITION
                                    : STATUS_DONE;
}

static int report(struct job *job, struct error *err)
{
    enum status status = read_side(job, SIDE_A, 0, job->a_count, err);
    if (status == STATUS_DONE) {
        status = read_side(job, SIDE_B, job->b_first, job->arguments->operand_count, err);
    }
    if (status != STATUS_DONE) {
        return (int)status;
    }
    struct comparison *comparison = compares(job) ? comparison_new(job->sides) : NULL;
    status = print(job, comparison, err);
    status = status == STATUS_DONE ? judge(job, comparison, err) : status;
    comparison_free(comparison);
    const int launched_status = job->target.launch != NULL ? target_close(&job->target) : 0;
    return status != STATUS_DONE ? (int)status : launched_status;
}

static int run(const struct arguments *arguments, struct error *err)
{
    struct job job = {.arguments = arguments};
    const bool usable = arguments_choice(arguments, &option_format, &job.format, err) &&
                        span_read(arguments, &(struct time_span){0}, err) &&
                        split_sides(&job, err) && read_gates(&job, err);
    const int status = usable ? report(&job, err) : STATUS_USAGE;
    for (size_t i = 0; i < job.gates.count; i++) {
        gate_free(job.gates.items[i]);
    }
    for (const struct side *side = job.sides; side < job.sides + SIDES; side++) {
        for (size_t i = 0; i < side->count; i++) {
            run_free(side->runs[i]);
        }
    }
    return status;
}

const struct command report_command = {
    .name = "report",
    .operands = "TARGET [OTHER]",
    .summary = "say what is wrong, or compare two runs",
    .details = "A process is watched for 10 s unless --duration says otherwise.\n"
               "For several runs a side: heaptop report A1 A2 A3 vs B1 B2 B3.\n" TIME_HELP "\n"
               "EXPRESSION is as in 'pauses.p99 > 20ms', 'findings.warnings > 0',\n"
               "'heap.live > 80% * heap.max' or, comparing, 'change.alloc_rate > 10%'.",
    .options =
        (const struct option_spec *const[]){&option_format, &option_duration, &option_from,
                                            &option_to, &option_fail_if, TARGET_OPTIONS, NULL},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .launches = true,
    .run = run,
};
