@echo off
rem Builds what is missing or stale, then runs the tidemark command.
setlocal
set "root=%~dp0."
set "java=java"
if defined JAVA_HOME set "java=%JAVA_HOME%\bin\java"
set "jar=%root%\cli\target\tidemark.jar"

call :build_if_stale cli tidemark.jar
if errorlevel 1 exit /b 3
if "%~1" == "bench" goto suite
if not "%~1" == "gate" goto run
:find_counts
shift /1
if "%~1" == "" goto run
if not "%~1" == "--counts" goto find_counts
:suite
call :build_if_stale bench benchmarks.jar
if errorlevel 1 exit /b 3

:run
set TIDEMARK_ARGUMENTS=%*
"%java%" %JAVA_OPTS% "-Dtidemark.home=%root%" -jar "%jar%" %*
exit /b %errorlevel%

:build_if_stale
set "stamp=%root%\%1\target\%2.built"
if not exist "%root%\%1\target\%2" goto build
"%java%" -cp "%jar%" dev.tidemark.cli.UpToDate "%root%" "%stamp%"
if not errorlevel 1 exit /b 0
:build
echo Building %1\target\%2 ... 1>&2
call mvn -B -q -Dquick -Dmaven.test.skip -f "%root%\pom.xml" -pl %1 -am package 1>&2 <nul
if errorlevel 1 exit /b 1
echo built> "%stamp%"
exit /b 0
