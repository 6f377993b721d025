/* Runs a Lua function that LuaJIT has compiled: its traces call helpers and take side exits. */
#include <assert.h>

enum { GLOBALS = -10002 };

void *luaL_newstate(void);
void luaL_openlibs(void *state);
int luaL_loadstring(void *state, const char *source);
int lua_pcall(void *state, int arguments, int results, int handler);
void lua_getfield(void *state, int table, const char *name);
void lua_pushinteger(void *state, long value);

static const char source[] = "function work(n)\n"
                             "  local sum, seen = 0, {}\n"
                             "  for i = 1, n do\n"
                             "    sum = sum + math.sin(i) + i % 7\n"
                             "    if i % 5 == 0 then seen[#seen + 1] = sum end\n"
                             "    for j = 1, 12 do sum = sum * 0.5 + j end\n"
                             "  end\n"
                             "end\n";
static void *state;

__attribute__((noinline)) static int call_work(long count)
{
    lua_getfield(state, GLOBALS, "work");
    lua_pushinteger(state, count);
    return lua_pcall(state, 1, 0, 0) + 1;
}

int plugin_run(int (*callback)(int), int times)
{
    volatile int results[times];

    results[0] = call_work(20L * times);
    return callback(results[0]);
}

__attribute__((constructor)) static void prepare(void)
{
    state = luaL_newstate();
    luaL_openlibs(state);

    int failure = luaL_loadstring(state, source) || lua_pcall(state, 0, 0, 0);
    assert(!failure);
    for (int i = 0; i < 200; i++)
        call_work(100);
}
