#include "input/deck/deck.h"

#include "input/deck/reader.h"
#include "solver/model/suitability.h"

#include <stdlib.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define FOR_EACH_TOPIC(topic) for (const KeywordTopic *const *at_ = keyword_topics, *topic; (topic = *at_); at_++)

bool path_is_deck(const char *path)
{
    return word_ends((Word){path, (int)strlen(path)}, ".inp");
}

static void reader_release(DeckReader **handle)
{
    DeckReader *reader = *handle;
    if (!reader)
        return;
    FOR_EACH_TOPIC(topic)
    if (topic->release)
        topic->release(reader);
    assembly_release(&reader->assembly);
    deck_release(&reader->deck);
    builder_release(&reader->builder);
    pool_release(&reader->pool);
    free(reader);
}

/* The text of an included file is gone once it has been read. */
static Status keep_word(DeckReader *reader, Word *word, Error *err)
{
    return word_copy(*word, &reader->pool, &word->text, err);
}

static Status take_card(void *context, Lines *lines, Error *err)
{
    DeckReader *reader = context;
    Card card = {.place = lines->place, .parameters = lines->rest};
    Word name = lines->keyword;
    TRY(keep_word(reader, &name, err));
    TRY(keep_word(reader, &card.parameters, err));
    for (;;) {
        TRY(lines_advance(lines, err));
        if (!lines_at_data(lines))
            break;
        APPEND(&reader->pool, card.lines, (DataLine){lines->rest, lines->place});
        TRY(keep_word(reader, &card.lines.items[card.lines.count - 1].rest, err));
    }
    keyword_screen(reader, name, &card);
    APPEND(&reader->pool, reader->cards, card);
    return STATUS_OK;
}

static Status refuse(void *context, Place place, const char *prefix, Word name, Error *err)
{
    (void)err;
    tally_add(&((DeckReader *)context)->refusals, place, "%s%.*s", prefix, word_shown(name), name.text);
    return STATUS_OK;
}

static void screen_elements(DeckReader *reader)
{
    const char *screened = NULL; /* the elements of a card share its text */
    FOR_EACH (const Scope, scope, reader->deck.scopes)
        FOR_EACH (const DeckElement, element, scope->elements) {
            if (element->type_name == screened)
                continue;
            bool supported = false;
            screened = element->type_name;
            FOR_EACH_TOPIC(topic)
            supported |= topic->has_element_type && topic->has_element_type(screened);
            if (!supported)
                tally_add(&reader->refusals, element->place, "the element type %s", screened);
        }
}

static Status require_supported(const DeckReader *reader, Error *err)
{
    if (!reader->refusals.count)
        return STATUS_OK;
    error_format(err, "%s: not supported: ", reader->path);
    tally_describe(&reader->refusals, reader->path, err);
    return STATUS_BAD_INPUT;
}

static Status gather_cards(DeckReader *reader, Error *err)
{
    SCRATCH(scratch);
    Scanner scanner;
    TRY(scanner_open(reader->path, &scratch, &scanner, err));
    TRY(scanner_require_text(&scanner, err));
    TRY(abaqus_read_cards(&scanner, &(CardTaker){take_card, refuse, reader}, &reader->builder, &reader->deck, err));
    screen_elements(reader);
    return require_supported(reader, err);
}

static Status check_whereabouts(const DeckReader *reader, const Card *card, bool within_step, Error *err)
{
    const Whereabouts whereabouts = card->keyword->whereabouts;
    if (whereabouts == WITHIN_A_STEP && !within_step)
        return PLACE_FAIL(card->place, "*%s belongs between *STEP and *END STEP", card->name);
    if (whereabouts == BEFORE_STEPS && (within_step || reader->steps.count))
        return PLACE_FAIL(card->place, "*%s belongs before the first *STEP", card->name);
    return STATUS_OK;
}

/* CalculiX reads on to the next *END STEP, so what follows the last one is never used. */
static Status divide_into_steps(DeckReader *reader, Error *err)
{
    int64_t used = 0;
    for (int64_t c = 0; c < reader->cards.count; c++)
        if (!strcmp(reader->cards.items[c].name, "STEP") || !strcmp(reader->cards.items[c].name, "END STEP"))
            used = c + 1;
    if (!used)
        return FAIL(err, STATUS_BAD_INPUT, "%s: the deck has no *STEP; a config can take its mesh as mesh.file",
                    reader->path);
    DeckStep step = {0};
    for (int64_t c = 0; c < used; c++) {
        const Card *card = &reader->cards.items[c];
        TRY(check_whereabouts(reader, card, step.opening, err));
        if (!strcmp(card->name, "STEP") && step.opening)
            break;
        step.opening = strcmp(card->name, "STEP") ? step.opening : card;
        if (strcmp(card->name, "END STEP") != 0)
            continue;
        step.end_card = c + 1;
        APPEND(&reader->pool, reader->steps, step);
        step = (DeckStep){step.index + 1, .first_card = c + 1};
    }
    if (step.opening)
        return PLACE_FAIL(step.opening->place, "this step has no *END STEP");
    if (used < reader->cards.count)
        log_warning(reader->log, "%s:%d: the cards from here on follow the last *END STEP, so they have no effect",
                    reader->cards.items[used].place.file, reader->cards.items[used].place.line);
    reader->cards.count = used;
    return STATUS_OK;
}

static Status build_model(DeckReader *reader, Error *err)
{
    TRY(model_begin(reader->model, err));
    FOR_EACH_TOPIC(topic)
    TRY(topic->open ? topic->open(reader, err) : STATUS_OK);
    FOR_EACH (const Card, card, reader->cards)
        TRY(card->keyword->read ? card->keyword->read(reader, card, err) : STATUS_OK);
    FOR_EACH_TOPIC(topic)
    TRY(topic->build ? topic->build(reader, err) : STATUS_OK);
    return STATUS_OK;
}

static Status add_step(DeckReader *reader, const DeckStep *step, Error *err)
{
    Model *model = reader->model;
    char name[32] = "";
    int faulty = 0;
    for (const Card *card = reader->cards.items + step->first_card; card < reader->cards.items + step->end_card; card++)
        TRY(card->keyword->apply ? card->keyword->apply(reader, step, card, err) : STATUS_OK);
    if (reader->steps.count > 1)
        snprintf(name, sizeof name, "%d", step->index + 1);
    TRY_AT_PLACE(step->procedure->place, model_begin_load_step(model, name, &step->analysis, &faulty, err));
    FOR_EACH_TOPIC(topic)
    TRY(topic->fill_step ? topic->fill_step(reader, step, err) : STATUS_OK);
    return place_locate(step->opening->place, model_end_load_step(model, &faulty, err), err);
}

static void warn_of_omissions(const DeckReader *reader)
{
    Error text;
    error_format(&text, "%s: this output is not supported, and is left out: ", reader->path);
    tally_describe(&reader->omissions, reader->path, &text);
    if (reader->omissions.count)
        log_warning(reader->log, "%s", text.message);
}

Status deck_read(const char *path, const Log *log, Model *model, DeckRequests *requests, Error *err)
{
    SCOPED(reader_release) DeckReader *reader = NULL;
    CREATE(reader, .path = path, .log = log, .model = model, .requests = requests,
           .builder = {&model->mesh, path, .log = log});
    TRY(gather_cards(reader, err));
    TRY(divide_into_steps(reader, err));
    TRY(reader_finish_mesh(reader, err));
    TRY(build_model(reader, err));
    TRY(require_supported(reader, err)); /* some things show only in their company */
    FOR_EACH (const DeckStep, step, reader->steps)
        TRY(add_step(reader, step, err));
    TRY(require_supported(reader, err));
    TRY_AT_PLACE(((Place){path, 0}), model_finish(model, err));
    warn_of_omissions(reader);
    return model_warn_of_locking(model, log, err);
}
