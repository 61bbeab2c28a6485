/* A plugin for QEMU 7 that prints how many instructions a single-threaded program executed.
   Debian does not ship qemu-plugin.h, so the little that it needs is declared here. */
#include <inttypes.h>
#include <stdio.h>

typedef uint64_t plugin;
struct block;
enum { inline_add = 0 };
size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_register_vcpu_tb_trans_cb(plugin, void (*)(plugin, struct block *));
void qemu_plugin_register_vcpu_tb_exec_inline(struct block *, int operation, void *counter, uint64_t amount);
void qemu_plugin_register_atexit_cb(plugin, void (*)(plugin, void *), void *);

int qemu_plugin_version = 1;
static uint64_t executed;

static void instrument(plugin id, struct block *block) {
  qemu_plugin_register_vcpu_tb_exec_inline(block, inline_add, &executed, qemu_plugin_tb_n_insns(block));
}

static void report(plugin id, void *unused) { fprintf(stderr, "instructions executed: %" PRIu64, executed); }

int qemu_plugin_install(plugin id, const void *info, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, instrument);
  qemu_plugin_register_atexit_cb(id, report, NULL);
  return 0;
}
