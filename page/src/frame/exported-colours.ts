/** The parsers of all languages, as a script that an exported file carries only if it has code in it. */

import { colour } from "../preview/colours";

Reflect.set(window, "colour", colour);
