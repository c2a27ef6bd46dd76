// Calls to fovea, and files for the user.

// A server's token is asked for once, and kept while the tab is open.
export async function request(path, options = {}) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Is `fovea serve` still running?");
  });
  if (response.status === 401) {
    const given = sessionStorage.getItem("token") === token ? prompt("This server needs its token.")?.trim() : sessionStorage.getItem("token");
    if (given) {
      sessionStorage.setItem("token", given.replace(/[^!-~]/g, "?"));
      return request(path, options);
    }
  }
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export function call(command, file, options) {
  return request(`v1/${command}?${new URLSearchParams([["name", file.name], ...options])}`, { method: "POST", body: file });
}

export function download(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// What a spreadsheet would run as a formula gets an apostrophe, which fovea takes off again.
export function csv(rows) {
  const cell = (value) => (typeof value === "number" ? value : `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`);
  return new Blob(["\uFEFF", ...rows.map((row) => `${row.map(cell).join(",")}\r\n`)], { type: "text/csv" });
}
