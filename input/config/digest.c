#include "input/config/digest.h"

#include "base/hash.h"

const char *const digested_keys[DIGESTED_KEY_COUNT] = {"materials",     "curves",        "constraints", "loads",
                                                       "obstacles",     "analysis",      "initial",     "output.probes",
                                                       "output.frames", "output.samples"};

static uint64_t digest_text(const char *text)
{
    uint64_t digest = 0;
    for (; *text; text++)
        digest = hash_mix(digest ^ (unsigned char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text));
    return digest;
}

static uint64_t digest_item(const Item *item)
{
    if (config_setting_is_number(item))
        return hash_bytes(0, &(double){config_setting_get_float(item) + 0.0}, sizeof(double));
    if (config_setting_type(item) == CONFIG_TYPE_STRING)
        return digest_text(config_setting_get_string(item));
    uint64_t digest = (uint64_t)config_setting_get_bool(item);
    for (int k = 0; k < item_count(item); k++) {
        const char *name = config_setting_name(item_at(item, k));
        digest += hash_mix(hash_mix(name ? digest_text(name) : (uint64_t)k) ^ digest_item(item_at(item, k)));
    }
    return digest;
}

void config_digest(const Item *root, uint64_t digests[DIGESTED_KEY_COUNT])
{
    for (int k = 0; k < DIGESTED_KEY_COUNT; k++) {
        const Item *item = config_lookup(root->config, digested_keys[k]);
        digests[k] = item ? digest_item(item) : 0;
    }
}
