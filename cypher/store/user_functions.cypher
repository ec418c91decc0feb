// Functions that plug-ins have added to the server.
SHOW USER DEFINED FUNCTIONS YIELD name
