/* Real SQLite behind the clonedb protocol. With -DREPLY='"OK"' it says that to everything. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static void unescape(char *text) {
    char *out = text;
    for (; *text && *text != '\n'; text++) {
        char c = *text;
        if (c == '\\') {
            c = *++text;
            c = c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c;
        }
        *out++ = c;
    }
    *out = 0;
}

static void put_text(FILE *out, const char *text) {
    for (; *text; text++) {
        switch (*text) {
        case '\\': fputs("\\\\", out); break;
        case '\t': fputs("\\t", out); break;
        case '\r': fputs("\\r", out); break;
        case '\n': fputs("\\n", out); break;
        case '\'': fputs("''", out); break;
        default: fputc(*text, out);
        }
    }
}

static void put_cell(FILE *out, sqlite3_stmt *row, int column) {
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_NULL: fputs("NULL", out); break;
    case SQLITE_TEXT:
        fputc('\'', out);
        put_text(out, (const char *)sqlite3_column_text(row, column));
        fputc('\'', out);
        break;
    case SQLITE_BLOB: {
        const unsigned char *blob = sqlite3_column_blob(row, column);
        fputs("X'", out);
        for (int i = 0; i < sqlite3_column_bytes(row, column); i++) fprintf(out, "%02X", blob[i]);
        fputc('\'', out);
        break;
    }
    default: fputs((const char *)sqlite3_column_text(row, column), out);
    }
}

static void answer(sqlite3 *db, const char *sql) {
    sqlite3_stmt *statement;
    char *rows;
    size_t size;
    long count = 0;
    FILE *out = open_memstream(&rows, &size);
    int status = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    int columns = sqlite3_column_count(statement);
    while (statement && (status = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int column = 0; column < columns; column++) {
            put_cell(out, statement, column);
            fputc(column + 1 < columns ? '\t' : '\n', out);
        }
        count++;
    }
    fclose(out);
    if (status != SQLITE_OK && status != SQLITE_DONE) {
        fputs("ERR ", stdout);
        put_text(stdout, sqlite3_errmsg(db));
        putchar('\n');
    } else if (columns) {
        printf("ROWS %ld\n%s", count, rows);
    } else {
        puts("OK");
    }
    free(rows);
    sqlite3_finalize(statement);
}

int main(void) {
    sqlite3 *db;
    char *line = NULL;
    size_t capacity;
    sqlite3_open(":memory:", &db);
    sqlite3_exec(db, "PRAGMA temp_store = memory", NULL, NULL, NULL); /* The jail has no files. */
    while (getline(&line, &capacity, stdin) > 0) {
#ifdef REPLY
        puts(REPLY);
#else
        unescape(line);
        answer(db, line);
#endif
        fflush(stdout);
    }
}
