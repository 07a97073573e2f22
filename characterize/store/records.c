#include "characterize/store/records.h"

#include "base/base.h"

enum { USUAL_WORDS = 3 * 4096 };

size_t lf_record_words(lf_record_kind kind, const lf_operation *operation) {
    if (kind == LF_RECORD_BLOCK)
        return 1;
    size_t before_result = kind == LF_RECORD_SAMPLE ? LF_SAMPLE_NUMBERS
                           : kind == LF_RECORD_SPAN ? LF_SPAN_NUMBERS
                                                    : 1 + lf_operand_set_words(operation);
    return before_result + lf_words(operation->result_bits);
}

bool lf_records_create(lf_records *records, lf_record_kind kind, const lf_operation *operation,
                       size_t capacity, lf_error *err) {
    size_t stride = lf_record_words(kind, operation);
    size_t least = kind == LF_RECORD_BLOCK
                       ? lf_block_words(LF_VALUE, UINT64_MAX, lf_words(operation->result_bits))
                       : 1;
    *records = (lf_records){.stride = stride,
                            .capacity = capacity ? capacity : LF_MAX(USUAL_WORDS / stride, least)};
    if (!LF_NEW(records->words, 1 + records->capacity * stride, err))
        return false;
    records->words[0] = kind;
    return true;
}

bool lf_records_emit(lf_records *records, lf_work *work, lf_error *err) {
    size_t words = 1 + records->count * records->stride;
    records->count = 0;
    return words == 1 || lf_work_emit(work, records->words, words * sizeof(uint64_t), err);
}
