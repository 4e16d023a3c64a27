// The stages of src/ledger.cu.
#include "arrays.hpp"
#include "explain_results.hpp"
#include "ledger.hpp"
#include "stages.hpp"

namespace {

using Payments = support::DeviceBuffer<int>;

Results run_sort(const Values& values, Payments& payments, int count) {
    support::DeviceBuffer<int> positions(count);
    positions.fill_with_junk();
    rank_payments(payments.data(), count, positions.data());
    const Values sorted = support::fetch(payments);
    if (support::runs_allowed(count) > 0) explain_ranking(values, sorted, support::fetch(positions));
    Results results(sorted.begin(), sorted.end());
    for (const int position : support::fetch(positions)) results.push_back(position);
    return results;
}

Results run_reduce(const Values& values, Payments& payments, int count) {
    const Cents spent = total_spent(payments.data(), count);
    support::finish_kernels();
    if (support::runs_allowed(count) > 0) explain_spent(values, spent);
    return {spent};
}

Results run_scan(const Values& values, Payments& payments, int count) {
    support::DeviceBuffer<Cents> balances(count);
    balances.fill_with_junk();
    find_balances(payments.data(), count, balances.data());
    Results results = support::fetch(balances);
    if (support::runs_allowed(count) > 0) explain_balances(values, results);
    return results;
}

struct Stage {
    const char* name;
    Results (*run)(const Values& values, Payments& payments, int count);
};

constexpr Stage stages[] = {{"sort", run_sort}, {"reduce", run_reduce}, {"scan", run_scan}};

}  // namespace

support::Usage program_usage() {
    return {"ledger",
            "--stage STAGE [OPTION]...",
            "Reads payments, and prints them sorted and then their old positions; the money spent; or the balances.",
            {{0, "stage", "STAGE", "sort, reduce or scan"}}};
}

Results run_stage(const support::CommandLine& command_line, const Values& values) {
    const Stage stage = command_line.option("stage").one_of(stages);
    Payments payments(values.data(), values.size());
    return stage.run(values, payments, static_cast<int>(values.size()));
}
