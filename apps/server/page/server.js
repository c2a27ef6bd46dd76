// Calls to fovea, and files for the user.

export async function call(command, file, options) {
  const query = new URLSearchParams([["name", file.name], ...options]);
  const response = await fetch(`v1/${command}?${query}`, { method: "POST", body: file }).catch(() => {
    throw new Error("The server does not answer. Is `fovea serve` still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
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
