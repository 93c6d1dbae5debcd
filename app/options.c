#include "app/options.h"

#include "base/text.h"
#include "solver/settings.h"

#include <getopt.h>
#include <stdlib.h>

const char usage_text[] =
    "Usage: valence COMMAND FILE [OPTIONS]\n"
    "\n"
    "Commands:\n"
    "  run CONFIG        run the simulation and write its results\n"
    "  compare CONFIG    time and check every assembly strategy\n"
    "  validate CONFIG   run it, and compare with the serial CPU reference\n"
    "  check CONFIG      check the config and the mesh, and describe the model\n"
    "  info MESH         describe a mesh\n"
    "\n"
    "Options:\n"
    "  --backend NAME    auto (the GPU where there is one), cpu or gpu\n"
    "  --strategy NAME   auto, atomic, warp, color, gather, tagged or partition\n"
    "  --precision NAME  double or single\n"
    "  --threads N       CPU threads (default: all)\n"
    "  --output DIR      the folder for the results\n"
    "  --set PATH=VALUE  change the config, as in --set 'mesh.box.cells=[64,64,64]'; may be repeated\n"
    "  --json            print one JSON object and nothing else\n"
    "  --csv             print the table of compare as CSV\n"
    "  --quiet           print no progress, warnings or summary\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 done; 1 the simulation or validation failed; 2 bad usage or input;\n"
    "3 the machine cannot (no GPU, out of memory, a failed write).\n";

static const char *const command_names[COMMAND_COUNT] = {"run", "compare", "validate", "check", "info"};
static const char *const backend_names[BACKEND_COUNT] = {"auto", "cpu", "gpu"};

static const struct option known_options[] = {
    {"backend", required_argument, NULL, 'b'},
    {"strategy", required_argument, NULL, 's'},
    {"precision", required_argument, NULL, 'p'},
    {"threads", required_argument, NULL, 't'},
    {"output", required_argument, NULL, 'o'},
    {"set", required_argument, NULL, 'S'},
    {"restart", no_argument, NULL, 'r'},
    {"json", no_argument, NULL, 'j'},
    {"csv", no_argument, NULL, 'c'},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {0},
};

void options_release(Options *options)
{
    pool_release(&options->pool);
}

static Status read_threads(const char *text, int *threads, Error *err)
{
    enum { MOST_THREADS = 1024 };
    char *end = NULL;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > MOST_THREADS)
        return FAIL(err, STATUS_BAD_INPUT, "--threads takes a whole number from 1 to %d, not '%s'", MOST_THREADS, text);
    *threads = (int)count;
    return STATUS_OK;
}

static Status choose_format(Options *options, Format format, Error *err)
{
    if (options->format != FORMAT_TEXT && options->format != format)
        return FAIL(err, STATUS_BAD_INPUT, "give --json or --csv, not both");
    options->format = format;
    return STATUS_OK;
}

static Status refuse_option(const char *word, Error *err)
{
    Suggestion suggestion = {.typed = word + (word[1] == '-' ? 2 : 1)};
    for (const struct option *known = known_options; known->name; known++)
        suggestion_offer(&suggestion, known->name);
    error_format(err, "unknown option '%s'", word);
    suggestion_explain(&suggestion, err);
    return STATUS_BAD_INPUT;
}

static Status take_option(int code, const char *word, Options *options, Error *err)
{
    int backend = options->backend;
    switch (code) {
    case 'b':
        TRY(text_choose(optarg, backend_names, BACKEND_COUNT, "back end", &backend, err));
        options->backend = backend;
        return STATUS_OK;
    case 's':
        return text_choose(optarg, strategy_names, STRATEGY_COUNT, "strategy", &options->strategy, err);
    case 'p':
        return text_choose(optarg, precision_names, PRECISION_COUNT, "precision", &options->precision, err);
    case 't':
        return read_threads(optarg, &options->threads, err);
    case 'o':
        options->output = optarg;
        return *optarg ? STATUS_OK : FAIL(err, STATUS_BAD_INPUT, "--output needs the name of a folder");
    case 'S':
        APPEND(&options->pool, options->overrides, optarg);
        return STATUS_OK;
    case 'r':
        return FAIL(err, STATUS_BAD_INPUT, "--restart is not supported by this version, which saves no checkpoints");
    case 'j':
    case 'c':
        return choose_format(options, code == 'j' ? FORMAT_JSON : FORMAT_CSV, err);
    case 'q':
    case 'h':
    case 'v':
        *(code == 'q' ? &options->quiet : code == 'h' ? &options->help : &options->version) = true;
        return STATUS_OK;
    case ':':
        return FAIL(err, STATUS_BAD_INPUT, "%s needs a value", word);
    default:
        return refuse_option(word, err);
    }
}

static Status take_operands(char **words, int count, Options *options, Error *err)
{
    if (count == 0)
        return FAIL(err, STATUS_BAD_INPUT, "give a command and a file, as in 'valence run model.cfg'; see --help");
    int command = 0;
    TRY(text_choose(words[0], command_names, COMMAND_COUNT, "command", &command, err));
    options->command = command;
    if (count != 2)
        return FAIL(err, STATUS_BAD_INPUT, "%s takes one %s file, but was given %d", words[0],
                    command == COMMAND_INFO ? "mesh" : "config", count - 1);
    options->path = words[1];
    if (options->format == FORMAT_CSV && command != COMMAND_COMPARE)
        return FAIL(err, STATUS_BAD_INPUT, "--csv is for compare only");
    if (options->overrides.count && command == COMMAND_INFO)
        return FAIL(err, STATUS_BAD_INPUT, "--set changes a config, and info reads none; use check");
    return STATUS_OK;
}

Status options_parse(int argc, char **argv, Options *options, Error *err)
{
    *options = (Options){.strategy = NOT_CHOSEN, .precision = NOT_CHOSEN};
    for (int code = 0; (code = getopt_long(argc, argv, ":h", known_options, NULL)) != -1;) {
        /* Within a word of short options, optind has not moved on yet. */
        const char short_option[] = {'-', (char)optopt, 0};
        const char *word = argv[optind - 1];
        TRY(take_option(code, word[0] == '-' && word[1] == '-' ? word : short_option, options, err));
    }
    if (options->help || options->version)
        return STATUS_OK;
    return take_operands(argv + optind, argc - optind, options, err);
}
